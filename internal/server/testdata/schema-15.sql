SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.discrepancies (
    link_id bigint NOT NULL,
    id bigint NOT NULL,
    change bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    partition_id integer NOT NULL,
    entity_id integer NOT NULL,
    standing smallint NOT NULL,
    uid text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    run_id text NOT NULL COLLATE pg_catalog."C",
    record bytea NOT NULL,
    resolved boolean DEFAULT false NOT NULL,
    changed_columns text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    filed_under integer NOT NULL,
    as_opened boolean DEFAULT false NOT NULL
);
CREATE FUNCTION public.discrepancies_of_object(of_link bigint, of_entity integer, of_uid text) RETURNS SETOF public.discrepancies
    LANGUAGE sql STABLE
    AS $$
    (SELECT * FROM discrepancies x
     WHERE x.link_id = of_link AND x.entity_id = of_entity AND x.filed_under > 0 AND x.uid BETWEEN of_uid AND of_uid ORDER BY x.uid)
    UNION ALL
    (SELECT * FROM discrepancies x
     WHERE x.link_id = of_link AND x.filed_under = -of_entity AND NOT x.resolved AND x.uid BETWEEN of_uid AND of_uid ORDER BY x.uid)
    UNION ALL
    (SELECT * FROM discrepancies x
     WHERE x.link_id = of_link AND x.filed_under = -of_entity AND x.resolved AND x.uid BETWEEN of_uid AND of_uid ORDER BY x.uid)
$$;
CREATE TABLE public.agents (
    link_id bigint NOT NULL,
    side text NOT NULL COLLATE pg_catalog."C",
    heard_at timestamp with time zone DEFAULT now() NOT NULL,
    heartbeat bytea
);
CREATE TABLE public.attempts (
    link_id bigint NOT NULL,
    entity text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    packet_id text NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    message text NOT NULL,
    uids bytea NOT NULL,
    made_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.attempts ALTER COLUMN uids SET STORAGE EXTERNAL;
ALTER TABLE public.attempts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.batches_out (
    link_id bigint NOT NULL,
    packet_id text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    uids bytea NOT NULL,
    expires_at timestamp with time zone
);
ALTER TABLE ONLY public.batches_out ALTER COLUMN uids SET STORAGE EXTERNAL;
CREATE TABLE public.checkpoints (
    link_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value bytea NOT NULL
);
CREATE TABLE public.column_totals (
    link_id bigint NOT NULL,
    total bigint NOT NULL,
    entity_id integer NOT NULL,
    standing smallint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.dataset_days (
    dataset_id bigint NOT NULL,
    day date NOT NULL,
    touched_at timestamp with time zone DEFAULT now() NOT NULL,
    pruned boolean DEFAULT false NOT NULL,
    lost_deliveries boolean DEFAULT false NOT NULL
);
CREATE TABLE public.datasets (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    timezone text NOT NULL,
    set_by text NOT NULL,
    require_manifest boolean NOT NULL,
    deadline_minutes integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.datasets ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.datasets_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.decided_discrepancies (
    link_id bigint NOT NULL,
    decision_id bigint NOT NULL,
    start bigint NOT NULL,
    partition_ids integer[] NOT NULL,
    ids bigint[] NOT NULL
);
CREATE TABLE public.decisions (
    link_id bigint NOT NULL,
    id bigint NOT NULL,
    digest bytea,
    answer bytea NOT NULL
);
ALTER TABLE public.decisions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.decisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.deliveries (
    dataset_id bigint NOT NULL,
    day date NOT NULL,
    delivery_id text NOT NULL COLLATE pg_catalog."C",
    done_order bigint NOT NULL,
    delivery jsonb NOT NULL
);
CREATE TABLE public.discrepancy_totals (
    link_id bigint NOT NULL,
    total bigint NOT NULL,
    entity_id integer NOT NULL,
    standing smallint NOT NULL,
    status text NOT NULL,
    action text NOT NULL,
    reason text NOT NULL
);
CREATE TABLE public.endpoints (
    link_id bigint NOT NULL,
    side text NOT NULL COLLATE pg_catalog."C",
    address text NOT NULL,
    instance text NOT NULL
);
CREATE TABLE public.entities (
    link_id bigint NOT NULL,
    id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE public.entities ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.entities_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lanes (
    link_id bigint NOT NULL,
    clock bigint DEFAULT 1 NOT NULL,
    sequence bigint DEFAULT 0 NOT NULL,
    packet_out bigint DEFAULT 0 NOT NULL,
    consumer text DEFAULT ''::text NOT NULL,
    handed_at timestamp with time zone DEFAULT now() NOT NULL,
    renewed_at timestamp with time zone DEFAULT now() NOT NULL,
    pace double precision DEFAULT 0 NOT NULL
);
CREATE TABLE public.link_log (
    link_id bigint NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    detail text NOT NULL,
    actor_kind text DEFAULT ''::text NOT NULL,
    decision_id text DEFAULT ''::text NOT NULL
);
ALTER TABLE public.link_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.link_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.links (
    id bigint NOT NULL,
    source_id text NOT NULL COLLATE pg_catalog."C",
    target_id text NOT NULL COLLATE pg_catalog."C",
    settings jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.links ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.links_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.manifests (
    dataset_id bigint NOT NULL,
    day date NOT NULL,
    snapshot_id text NOT NULL COLLATE pg_catalog."C",
    close_version bigint NOT NULL,
    stored_order bigint NOT NULL,
    manifest jsonb NOT NULL
);
CREATE TABLE public.notes (
    link_id bigint NOT NULL,
    side text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    revision bigint DEFAULT 1 NOT NULL,
    value bytea NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.object_bodies (
    link_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    partition_id integer NOT NULL,
    uid text NOT NULL COLLATE pg_catalog."C",
    side text NOT NULL COLLATE pg_catalog."C",
    body bytea NOT NULL
);
CREATE TABLE public.openings (
    link_id bigint NOT NULL,
    change bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    entity_id integer NOT NULL
);
CREATE TABLE public.packet_chunks (
    link_id bigint NOT NULL,
    packet_id bigint NOT NULL,
    stamp bigint NOT NULL,
    block integer NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.packet_chunks ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE public.packet_journals (
    link_id bigint NOT NULL,
    packet_id bigint NOT NULL,
    revision integer NOT NULL,
    entry bytea NOT NULL
);
ALTER TABLE ONLY public.packet_journals ALTER COLUMN entry SET STORAGE EXTERNAL;
CREATE TABLE public.packet_labels (
    link_id bigint NOT NULL,
    packet_id bigint NOT NULL,
    stamp bigint NOT NULL,
    labels bytea NOT NULL
);
CREATE TABLE public.packets (
    link_id bigint NOT NULL,
    id bigint NOT NULL,
    phase text NOT NULL,
    policy jsonb NOT NULL,
    assume_present text[] NOT NULL,
    idempotency_key text COLLATE pg_catalog."C",
    digest bigint NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    more boolean NOT NULL,
    "position" text DEFAULT ''::text NOT NULL,
    error text,
    revision integer DEFAULT 0 NOT NULL,
    last_batch bigint DEFAULT 0 NOT NULL,
    counts jsonb DEFAULT '{}'::jsonb NOT NULL,
    warnings integer DEFAULT 0 NOT NULL,
    held bytea DEFAULT '\x5b5d'::bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    heard_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    sender text DEFAULT ''::text NOT NULL,
    summary jsonb
);
CREATE TABLE public.partition_totals (
    link_id bigint NOT NULL,
    slot bigint NOT NULL,
    partitions bigint NOT NULL,
    unresolved bigint NOT NULL,
    axis text NOT NULL COLLATE pg_catalog."C",
    parent text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.partitions (
    link_id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    id integer NOT NULL,
    entity_id integer NOT NULL,
    asks smallint NOT NULL,
    requested boolean NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL COLLATE pg_catalog."C",
    run_id text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL,
    round text NOT NULL,
    filed_under integer NOT NULL
);
CREATE TABLE public.presence (
    link_id bigint NOT NULL,
    object uuid NOT NULL,
    said_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.publications (
    dataset_id bigint NOT NULL,
    day date NOT NULL,
    revision integer NOT NULL,
    publication_id text NOT NULL COLLATE pg_catalog."C",
    publication jsonb NOT NULL
);
CREATE TABLE public.reconcile_links (
    link_id bigint NOT NULL,
    change bigint DEFAULT 1 NOT NULL,
    last_partition integer DEFAULT 0 NOT NULL,
    last_discrepancy bigint DEFAULT 0 NOT NULL,
    last_step bigint DEFAULT 0 NOT NULL,
    partitions bigint DEFAULT 0 NOT NULL,
    source_heard_at timestamp with time zone,
    target_heard_at timestamp with time zone,
    open bigint,
    to_delete bigint,
    compared_rows bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.requests (
    link_id bigint NOT NULL,
    object uuid NOT NULL,
    depth integer NOT NULL,
    requested_by text NOT NULL,
    asked_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.rosters (
    dataset_id bigint NOT NULL,
    effective_from date NOT NULL,
    members jsonb NOT NULL,
    whole boolean DEFAULT true NOT NULL,
    edited_by jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE public.round_parts (
    link_id bigint NOT NULL,
    step bigint NOT NULL,
    serial bigint NOT NULL,
    data bytea NOT NULL,
    first_uid text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY public.round_parts ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE public.runs (
    link_id bigint NOT NULL,
    n bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    partial boolean NOT NULL,
    heard_at timestamp with time zone DEFAULT now() NOT NULL,
    record bytea NOT NULL,
    results bytea NOT NULL,
    samples bytea
);
ALTER TABLE public.runs ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_n_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.sessions (
    hash bytea NOT NULL,
    user_id bigint,
    token_hash bytea,
    expires_at timestamp with time zone NOT NULL,
    draft bytea,
    CONSTRAINT sessions_check CHECK (((user_id IS NULL) <> (token_hash IS NULL)))
);
CREATE TABLE public.sign_in_attempts (
    subject bytea NOT NULL,
    attempts integer NOT NULL,
    ends_at timestamp with time zone NOT NULL
);
CREATE TABLE public.sverka_migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.sverka_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.sverka_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.table_results (
    link_id bigint NOT NULL,
    entity text NOT NULL COLLATE pg_catalog."C",
    run_id text NOT NULL,
    ended_at timestamp with time zone DEFAULT now() NOT NULL,
    result bytea NOT NULL,
    caveat text NOT NULL
);
CREATE TABLE public.token_requests (
    key bytea NOT NULL,
    ends_at timestamp with time zone NOT NULL
);
CREATE TABLE public.tokens (
    id bigint NOT NULL,
    hash bytea NOT NULL,
    name text NOT NULL,
    roles text[] NOT NULL,
    source_id text NOT NULL,
    target_id text NOT NULL,
    dataset text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.trend_points (
    link_id bigint NOT NULL,
    n bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    open bigint NOT NULL,
    partitions bigint NOT NULL,
    run_id text NOT NULL
);
CREATE TABLE public.users (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    password_hash text NOT NULL,
    roles text[] NOT NULL,
    source_id text NOT NULL,
    target_id text NOT NULL,
    dataset text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.users ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.waivers (
    dataset_id bigint NOT NULL,
    day date NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL,
    waived_by text NOT NULL,
    waived_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.withdrawals (
    dataset_id bigint NOT NULL,
    day date NOT NULL,
    delivery_id text NOT NULL COLLATE pg_catalog."C",
    done_order bigint NOT NULL,
    delivery jsonb NOT NULL,
    withdrawn_by text NOT NULL,
    withdrawn_at timestamp with time zone DEFAULT now() NOT NULL
);
INSERT INTO public.dataset_days VALUES (1, '2026-01-15', '2026-12-31 08:00:16.41656+00', false, false);
INSERT INTO public.datasets OVERRIDING SYSTEM VALUE VALUES (1, 'sales', 'UTC', 'snapshot_id', false, 360, '2026-12-31 08:00:16.404376+00');
INSERT INTO public.decided_discrepancies VALUES (1, 1, 0, '{1}', '{2}');
INSERT INTO public.decisions OVERRIDING SYSTEM VALUE VALUES (1, 1, NULL, '\x7b2264656369646564223a317d');
INSERT INTO public.deliveries VALUES (1, '2026-01-15', 'dlv-uicr223gxhbch7latlj6hvcbkd', 1, '{"key": "north", "count": 7, "status": "done", "delivery_id": "dlv-uicr223gxhbch7latlj6hvcbkd", "received_at": "2026-12-31T08:00:16.409968Z", "snapshot_id": "night"}');
INSERT INTO public.discrepancies VALUES (1, 1, 3, '2026-12-31 08:00:16.36481+00', '2026-12-31 08:00:16.36481+00', 1, 1, 0, 'a', '', 'auto-run-8', '\x0002010001000001000000', false, '', 1, true);
INSERT INTO public.discrepancies VALUES (1, 2, 4, '2026-12-31 08:00:16.36481+00', '2026-12-31 08:00:16.36481+00', 1, 1, 65, 'b', '', 'auto-run-8', '\x7b2266223a322c226e223a312c226465636973696f6e223a7b2276616c7565223a22616363657074222c226279223a2261646d696e222c226174223a22323032362d31322d33315430383a30303a31362e3337363436315a222c22636f6d6d656e74223a226f757273227d2c22686973746f7279223a5b7b226174223a22323032362d31322d33315430383a30303a31362e3337363436315a222c226576656e74223a22616363657074222c226279223a2261646d696e222c22636f6d6d656e74223a226f757273227d5d7d', false, '', 1, false);
INSERT INTO public.discrepancy_totals VALUES (1, 1, 1, 0, 'open', 'actualize', '');
INSERT INTO public.discrepancy_totals VALUES (1, 0, 1, 1, 'open', 'decide', '');
INSERT INTO public.discrepancy_totals VALUES (1, 1, 1, 65, 'accepted', 'none', '');
INSERT INTO public.entities OVERRIDING SYSTEM VALUE VALUES (1, 1, 'Order');
INSERT INTO public.lanes VALUES (1, 1, 0, 0, '', '2026-12-31 08:00:16.395725+00', '2026-12-31 08:00:16.395725+00', 0);
INSERT INTO public.link_log OVERRIDING SYSTEM VALUE VALUES (1, 1, '2026-12-31 08:00:16.344318+00', 'admin', 'settings', 'conflict: source_wins → manual; packet_timeout_seconds: 86400 → 3000000000; report_timeout_seconds: 3600 → 3000000000', 'token', '');
INSERT INTO public.link_log OVERRIDING SYSTEM VALUE VALUES (1, 2, '2026-12-31 08:00:16.375756+00', 'admin', 'decision', 'accept: extra Order b. ours', 'token', 'decision-1-1');
INSERT INTO public.links OVERRIDING SYSTEM VALUE VALUES (1, 'erp', 'default', '{"extra": "manual", "missing": "insert", "conflict": "manual", "entities": {}, "max_depth": 100, "threshold": 0.99, "lease_seconds": 120, "on_unavailable": "block", "max_auto_delete": 1000, "max_closure_size": 500000, "audit_period_seconds": 86400, "target_drain_seconds": 30, "packet_timeout_seconds": 3000000000, "report_timeout_seconds": 3000000000}', '2026-12-31 08:00:16.344318+00');
INSERT INTO public.openings VALUES (1, 3, 1, 2, 1);
INSERT INTO public.packet_chunks VALUES (1, 1, 1, 0, '\x6ff06e7b22656e74697479223a224f72646572222c22756964223a2261222c2276657273696f6e223a6e756c6c2c22626f6479223a7b22746f74616c223a31302e35302c226e6f7465223a22d097d0b0d0bad0b0d0b7227d2c2272656673223a5b5d2c2269665f6d61746368223a6e756c6c');
INSERT INTO public.packet_journals VALUES (1, 1, 1, '\x248c01054f7264657201000161010001006f51c8b8070a1180de000000010004010000010000');
INSERT INTO public.packets VALUES (1, 1, 'repair', '{}', '{}', NULL, 0, 'ready', false, '', NULL, 1, 0, '{"queued": 1}', 0, '\x5b5d', '2026-12-31 08:00:16.395725+00', '2026-12-31 08:00:16.396559+00', '2026-12-31 08:00:16.396559+00', '', '{"assumed": 0, "entities": {"Order": 1}}');
INSERT INTO public.partition_totals VALUES (1, 1798704000, 1, 2, 'link', '', 'all', 'waiting');
INSERT INTO public.partition_totals VALUES (1, 1798704000, 1, 2, 'tree', '', 'orders/', 'waiting');
INSERT INTO public.partition_totals VALUES (1, 1798704000, 1, 2, 'tree', 'orders/', '2026-01-15', 'waiting');
INSERT INTO public.partition_totals VALUES (1, 1798704000, 1, 2, 'day', '', '2026-01-15', 'waiting');
INSERT INTO public.partitions VALUES (1, '2026-12-31 08:00:16.391805+00', 1, 1, 2, false, 'orders/2026-01-15', 'waiting', '', '{"counts":{"source":1,"target":1},"compared":3,"compared_at":"2026-12-31T08:00:16.36481Z","tally":{"0":1,"65":1}}', '{"turn":10,"reports":{"source":{"at":"2026-12-31T08:00:16.391805Z","count":1,"uid_hash":"sum256:ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb","list":11}},"explained":15}', 1);
INSERT INTO public.presence VALUES (1, '7c258fa1-2ce8-7281-5d5d-6cb392411df7', '2026-12-31 08:00:16.363824+00');
INSERT INTO public.publications VALUES (1, '2026-01-15', 1, 'pub-dsjfkcdqlrvdihnp7whojysj3j', '{"date": "2026-01-15", "parts": [{"key": "north", "count": 7, "status": "done", "delivery_id": "dlv-uicr223gxhbch7latlj6hvcbkd", "received_at": "2026-12-31T08:00:16.409968Z", "snapshot_id": "night"}], "waivers": null, "coverage": {"expected": 1, "received": 1}, "revision": 1, "snapshot_id": "night", "published_at": "2026-12-31T08:00:16.41656Z", "published_by": "admin", "close_version": null, "publication_id": "pub-dsjfkcdqlrvdihnp7whojysj3j"}');
INSERT INTO public.reconcile_links VALUES (1, 5, 1, 2, 12, 1, '2026-12-31 08:00:16.391805+00', '2026-12-31 08:00:16.36481+00', 1, 0, 1);
INSERT INTO public.rosters VALUES (1, '0001-01-01', '[{"key": "north"}]', true, '{}');
INSERT INTO public.round_parts VALUES (1, 11, 12, '\x61000000000000', 'a');
INSERT INTO public.sverka_migrations VALUES (1, 0, true, '2026-12-31 08:00:16.168907');
INSERT INTO public.sverka_migrations VALUES (2, 1, true, '2026-12-31 08:00:16.17505');
INSERT INTO public.sverka_migrations VALUES (3, 2, true, '2026-12-31 08:00:16.184258');
INSERT INTO public.sverka_migrations VALUES (4, 3, true, '2026-12-31 08:00:16.19289');
INSERT INTO public.sverka_migrations VALUES (5, 4, true, '2026-12-31 08:00:16.212049');
INSERT INTO public.sverka_migrations VALUES (6, 5, true, '2026-12-31 08:00:16.217659');
INSERT INTO public.sverka_migrations VALUES (7, 6, true, '2026-12-31 08:00:16.233949');
INSERT INTO public.sverka_migrations VALUES (8, 7, true, '2026-12-31 08:00:16.249301');
INSERT INTO public.sverka_migrations VALUES (9, 8, true, '2026-12-31 08:00:16.25057');
INSERT INTO public.sverka_migrations VALUES (10, 9, true, '2026-12-31 08:00:16.252045');
INSERT INTO public.sverka_migrations VALUES (11, 10, true, '2026-12-31 08:00:16.253748');
INSERT INTO public.sverka_migrations VALUES (12, 11, true, '2026-12-31 08:00:16.257609');
INSERT INTO public.sverka_migrations VALUES (13, 12, true, '2026-12-31 08:00:16.261309');
INSERT INTO public.sverka_migrations VALUES (14, 13, true, '2026-12-31 08:00:16.262829');
INSERT INTO public.sverka_migrations VALUES (15, 14, true, '2026-12-31 08:00:16.27313');
INSERT INTO public.sverka_migrations VALUES (16, 15, true, '2026-12-31 08:00:16.279129');
INSERT INTO public.trend_points VALUES (1, 0, '2026-12-31 08:00:16.376461+00', 1, 1, '');
SELECT pg_catalog.setval('public.attempts_id_seq', 1, false);
SELECT pg_catalog.setval('public.datasets_id_seq', 1, true);
SELECT pg_catalog.setval('public.decisions_id_seq', 1, true);
SELECT pg_catalog.setval('public.entities_id_seq', 1, true);
SELECT pg_catalog.setval('public.link_log_id_seq', 2, true);
SELECT pg_catalog.setval('public.links_id_seq', 1, true);
SELECT pg_catalog.setval('public.runs_n_seq', 1, false);
SELECT pg_catalog.setval('public.sverka_migrations_id_seq', 16, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 1, false);
SELECT pg_catalog.setval('public.users_id_seq', 1, false);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (link_id, side);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (link_id, entity, id);
ALTER TABLE ONLY public.batches_out
    ADD CONSTRAINT batches_out_pkey PRIMARY KEY (link_id, packet_id, entity);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (link_id, name);
ALTER TABLE ONLY public.column_totals
    ADD CONSTRAINT column_totals_pkey PRIMARY KEY (link_id, entity_id, standing, name);
ALTER TABLE ONLY public.dataset_days
    ADD CONSTRAINT dataset_days_pkey PRIMARY KEY (dataset_id, day);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT datasets_name_key UNIQUE (name);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT datasets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.decided_discrepancies
    ADD CONSTRAINT decided_discrepancies_pkey PRIMARY KEY (link_id, decision_id, start);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_link_id_digest_key UNIQUE (link_id, digest);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (link_id, id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (dataset_id, day, delivery_id);
ALTER TABLE ONLY public.discrepancies
    ADD CONSTRAINT discrepancies_pkey PRIMARY KEY (link_id, entity_id, standing, id);
ALTER TABLE ONLY public.discrepancy_totals
    ADD CONSTRAINT discrepancy_totals_pkey PRIMARY KEY (link_id, entity_id, standing);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (link_id, side);
ALTER TABLE ONLY public.entities
    ADD CONSTRAINT entities_link_id_name_key UNIQUE (link_id, name);
ALTER TABLE ONLY public.entities
    ADD CONSTRAINT entities_pkey PRIMARY KEY (link_id, id);
ALTER TABLE ONLY public.lanes
    ADD CONSTRAINT lanes_pkey PRIMARY KEY (link_id);
ALTER TABLE ONLY public.link_log
    ADD CONSTRAINT link_log_pkey PRIMARY KEY (link_id, id);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_source_id_target_id_key UNIQUE (source_id, target_id);
ALTER TABLE ONLY public.manifests
    ADD CONSTRAINT manifests_pkey PRIMARY KEY (dataset_id, day, snapshot_id, close_version);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (link_id, side, name);
ALTER TABLE ONLY public.object_bodies
    ADD CONSTRAINT object_bodies_pkey PRIMARY KEY (link_id, partition_id, uid, side);
ALTER TABLE ONLY public.openings
    ADD CONSTRAINT openings_pkey PRIMARY KEY (link_id, change, last_id);
ALTER TABLE ONLY public.packet_chunks
    ADD CONSTRAINT packet_chunks_pkey PRIMARY KEY (link_id, packet_id, stamp, block);
ALTER TABLE ONLY public.packet_journals
    ADD CONSTRAINT packet_journals_pkey PRIMARY KEY (link_id, packet_id, revision);
ALTER TABLE ONLY public.packet_labels
    ADD CONSTRAINT packet_labels_pkey PRIMARY KEY (link_id, packet_id, stamp);
ALTER TABLE ONLY public.packets
    ADD CONSTRAINT packets_pkey PRIMARY KEY (link_id, id);
ALTER TABLE ONLY public.partition_totals
    ADD CONSTRAINT partition_totals_pkey PRIMARY KEY (link_id, axis, parent, name, phase, slot);
ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (link_id, id);
ALTER TABLE ONLY public.presence
    ADD CONSTRAINT presence_pkey PRIMARY KEY (link_id, object);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_dataset_id_publication_id_key UNIQUE (dataset_id, publication_id);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_pkey PRIMARY KEY (dataset_id, day, revision);
ALTER TABLE ONLY public.reconcile_links
    ADD CONSTRAINT reconcile_links_pkey PRIMARY KEY (link_id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (link_id, object);
ALTER TABLE ONLY public.rosters
    ADD CONSTRAINT rosters_pkey PRIMARY KEY (dataset_id, effective_from);
ALTER TABLE ONLY public.round_parts
    ADD CONSTRAINT round_parts_pkey PRIMARY KEY (link_id, step, first_uid, serial);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_id_key UNIQUE (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (link_id, n);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.sign_in_attempts
    ADD CONSTRAINT sign_in_attempts_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.sverka_migrations
    ADD CONSTRAINT sverka_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.table_results
    ADD CONSTRAINT table_results_pkey PRIMARY KEY (link_id, entity);
ALTER TABLE ONLY public.token_requests
    ADD CONSTRAINT token_requests_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.trend_points
    ADD CONSTRAINT trend_points_pkey PRIMARY KEY (link_id, n);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_name_key UNIQUE (name);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.waivers
    ADD CONSTRAINT waivers_pkey PRIMARY KEY (dataset_id, day, key);
ALTER TABLE ONLY public.withdrawals
    ADD CONSTRAINT withdrawals_pkey PRIMARY KEY (dataset_id, day, delivery_id);
CREATE INDEX discrepancies_by_change ON public.discrepancies USING btree (link_id, change, id) WHERE (NOT as_opened);
CREATE INDEX discrepancies_by_object ON public.discrepancies USING btree (link_id, entity_id, uid) WHERE (filed_under > 0);
CREATE INDEX discrepancies_by_partition ON public.discrepancies USING btree (link_id, partition_id, id) WHERE (filed_under > 0);
CREATE INDEX discrepancies_by_uid ON public.discrepancies USING btree (link_id, filed_under, resolved, uid);
CREATE UNIQUE INDEX packets_by_key ON public.packets USING btree (link_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX packets_by_status ON public.packets USING btree (link_id, status, id);
CREATE INDEX packets_unfinished ON public.packets USING btree (link_id, id) WHERE (status = ANY (ARRAY['open'::text, 'ready'::text]));
CREATE INDEX partition_totals_spent ON public.partition_totals USING btree (link_id) WHERE (partitions = 0);
CREATE INDEX partitions_asked ON public.partitions USING btree (link_id, id) WHERE (asks <> 0);
CREATE INDEX partitions_by_age ON public.partitions USING btree (link_id, phase, since);
CREATE UNIQUE INDEX partitions_by_name ON public.partitions USING btree (link_id, name, entity_id);
CREATE INDEX partitions_by_phase ON public.partitions USING btree (link_id, phase, name, entity_id);
CREATE INDEX partitions_by_run ON public.partitions USING btree (link_id, run_id, phase);
CREATE INDEX runs_by_outcome ON public.runs USING btree (link_id, kind, outcome, partial, n);
CREATE UNIQUE INDEX runs_in_order ON public.runs USING btree (n);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.batches_out
    ADD CONSTRAINT batches_out_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.dataset_days
    ADD CONSTRAINT dataset_days_dataset_id_fkey FOREIGN KEY (dataset_id) REFERENCES public.datasets(id);
ALTER TABLE ONLY public.decided_discrepancies
    ADD CONSTRAINT decided_discrepancies_link_id_decision_id_fkey FOREIGN KEY (link_id, decision_id) REFERENCES public.decisions(link_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_dataset_id_day_fkey FOREIGN KEY (dataset_id, day) REFERENCES public.dataset_days(dataset_id, day);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.entities
    ADD CONSTRAINT entities_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.lanes
    ADD CONSTRAINT lanes_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.link_log
    ADD CONSTRAINT link_log_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.manifests
    ADD CONSTRAINT manifests_dataset_id_day_fkey FOREIGN KEY (dataset_id, day) REFERENCES public.dataset_days(dataset_id, day);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.packet_chunks
    ADD CONSTRAINT packet_chunks_link_id_packet_id_fkey FOREIGN KEY (link_id, packet_id) REFERENCES public.packets(link_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.packet_journals
    ADD CONSTRAINT packet_journals_link_id_packet_id_fkey FOREIGN KEY (link_id, packet_id) REFERENCES public.packets(link_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.packet_labels
    ADD CONSTRAINT packet_labels_link_id_packet_id_fkey FOREIGN KEY (link_id, packet_id) REFERENCES public.packets(link_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.packets
    ADD CONSTRAINT packets_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_dataset_id_day_fkey FOREIGN KEY (dataset_id, day) REFERENCES public.dataset_days(dataset_id, day);
ALTER TABLE ONLY public.reconcile_links
    ADD CONSTRAINT reconcile_links_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.rosters
    ADD CONSTRAINT rosters_dataset_id_fkey FOREIGN KEY (dataset_id) REFERENCES public.datasets(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.table_results
    ADD CONSTRAINT table_results_link_id_fkey FOREIGN KEY (link_id) REFERENCES public.links(id);
ALTER TABLE ONLY public.waivers
    ADD CONSTRAINT waivers_dataset_id_day_fkey FOREIGN KEY (dataset_id, day) REFERENCES public.dataset_days(dataset_id, day);
ALTER TABLE ONLY public.withdrawals
    ADD CONSTRAINT withdrawals_dataset_id_day_fkey FOREIGN KEY (dataset_id, day) REFERENCES public.dataset_days(dataset_id, day);
