-- +goose Up

-- A large partition is compared in slices, each a range of uids. Its lists are stored as sorted blocks, found by their first
-- uid; a list that was stored before this has none, and is read whole.
ALTER TABLE round_parts ADD first_uid text COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE round_parts RENAME start TO serial;
ALTER TABLE round_parts DROP CONSTRAINT round_parts_pkey, ADD PRIMARY KEY (link_id, step, first_uid, serial);

-- 16 is ledger.Resolved.
CREATE INDEX discrepancies_unresolved ON discrepancies (link_id, partition_id, uid) WHERE standing & 16 = 0;

-- Slices are written in the order of their uids, so an index of the uids fills page by page. One of their hashes did not.
ALTER TABLE discrepancies DROP object_key;
CREATE INDEX discrepancies_by_object ON discrepancies (link_id, entity_id, uid);
CREATE INDEX discrepancies_of_partitions ON discrepancies (link_id, partition_id, standing) WHERE uid = '';

-- Sums over discrepancy_totals, so that a call reads only those of its own entities. NULL until a call has added them up.
ALTER TABLE reconcile_links ADD open bigint, ADD to_delete bigint;
