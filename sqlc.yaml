version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: queries/links
    gen:
      go:
        <<: &go
          package: db
          sql_package: pgx/v5
          omit_unused_structs: true
          emit_pointers_for_null_types: true
          overrides:
            - {db_type: timestamptz, go_type: time.Time}
            - {db_type: timestamptz, nullable: true, go_type: {type: time.Time, pointer: true}}
            - {db_type: date, go_type: time.Time}
            - {db_type: date, nullable: true, go_type: {type: time.Time, pointer: true}}
        out: internal/broker/links/internal/db
  - engine: postgresql
    schema: migrations
    queries: queries/auth
    gen: {go: {<<: *go, out: internal/broker/auth/internal/db}}
  - engine: postgresql
    schema: migrations
    queries: queries/ledger
    gen: {go: {<<: *go, out: internal/broker/ledger/internal/db}}
  - engine: postgresql
    schema: migrations
    queries: queries/reconcile
    gen: {go: {<<: *go, out: internal/broker/reconcile/internal/db}}
  - engine: postgresql
    schema: migrations
    queries: queries/replication
    gen:
      go:
        <<: *go
        out: internal/broker/replication/internal/db
        rename: {lane: LinkState, clock: CallNumber, stamp: CallNumber, stamps: CallNumbers}
  - engine: postgresql
    schema: migrations
    queries: queries/completeness
    gen: {go: {<<: *go, out: internal/broker/completeness/internal/db}}
  - engine: postgresql
    schema: migrations
    queries: queries/runs
    gen: {go: {<<: *go, out: internal/broker/runs/internal/db}}
