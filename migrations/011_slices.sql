-- +goose Up

-- A large partition is compared in slices, each a range of uids. Its lists are stored as sorted blocks, found by their first
-- uid; a list that was stored before this has none, and is read whole.
ALTER TABLE round_parts ADD first_uid text COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE round_parts RENAME start TO serial;
ALTER TABLE round_parts DROP CONSTRAINT round_parts_pkey, ADD PRIMARY KEY (link_id, step, first_uid, serial);
-- A part that fits a page stays in it. TOAST would cut it into four rows, and index each.
ALTER TABLE round_parts SET (toast_tuple_target = 8160);

-- resolved repeats a bit of the standing, ledger.Resolved. To test that for a partial index would cost each insert half an index more.
ALTER TABLE discrepancies ADD resolved boolean NOT NULL DEFAULT false;
UPDATE discrepancies SET resolved = true WHERE standing & 16 <> 0;
CREATE INDEX discrepancies_by_uid ON discrepancies (link_id, partition_id, resolved, uid);

-- Slices are written in the order of their uids, so an index of the uids fills page by page. One of their hashes did not.
ALTER TABLE discrepancies DROP object_key;
CREATE INDEX discrepancies_by_object ON discrepancies (link_id, entity_id, uid);

-- Sums over discrepancy_totals, so that a call reads only those of its own entities. NULL until a call has added them up.
ALTER TABLE reconcile_links ADD open bigint, ADD to_delete bigint;
