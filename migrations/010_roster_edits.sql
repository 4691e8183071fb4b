-- +goose Up

-- A whole roster was stated in full. Any other follows from the one before it, by edits of single keys.
-- edited_by maps a key to whoever last edited it, and keeps a key that was removed.
ALTER TABLE rosters
    ADD COLUMN whole     boolean NOT NULL DEFAULT true,
    ADD COLUMN edited_by jsonb NOT NULL DEFAULT '{}';

-- Unlike pruned, this outlasts the next write to the day. What was pruned earlier may have had deliveries.
ALTER TABLE dataset_days ADD COLUMN lost_deliveries boolean NOT NULL DEFAULT false;
UPDATE dataset_days d SET lost_deliveries = true
WHERE pruned AND NOT EXISTS (SELECT FROM publications p WHERE (p.dataset_id, p.day) = (d.dataset_id, d.day));

-- A delivery that was taken back, kept so that its producer's next listing does not bring it back.
CREATE TABLE withdrawals (
    dataset_id   bigint NOT NULL,
    day          date NOT NULL,
    delivery_id  text COLLATE "C" NOT NULL,
    done_order   bigint NOT NULL,
    delivery     jsonb NOT NULL,
    withdrawn_by text NOT NULL,
    withdrawn_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (dataset_id, day, delivery_id),
    FOREIGN KEY (dataset_id, day) REFERENCES dataset_days
);

-- A publication now carries its waivers. An earlier one gets those that stood when it was made, for keys that it lacks.
UPDATE publications p SET publication = p.publication || jsonb_build_object('waivers', known.waivers)
FROM (
    SELECT e.dataset_id, e.day, e.revision,
           jsonb_agg(jsonb_build_object(
               'key', w.key, 'reason', w.reason, 'by', w.waived_by,
               'at', to_char(w.waived_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')) ORDER BY w.key) AS waivers
    FROM publications e JOIN waivers w USING (dataset_id, day)
    WHERE w.waived_at <= (e.publication ->> 'published_at')::timestamptz
      AND NOT e.publication -> 'parts' @> jsonb_build_array(jsonb_build_object('key', w.key))
    GROUP BY e.dataset_id, e.day, e.revision
) known
WHERE (p.dataset_id, p.day, p.revision) = (known.dataset_id, known.day, known.revision);
