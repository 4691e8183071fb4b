report.title: Reconciliation report
report.verdict.equal: Equal
report.verdict.qualified: Equal in all that was compared
report.verdict.accepted: Differs only as accepted
report.verdict.uncompared: Done; nothing was compared
report.verdict.differs: Differences remain
report.verdict.failed: The run failed
report.verdict.interrupted: The run was interrupted
report.verdict.running: The run has not ended
report.tables: {one: "{n} table", other: "{n} tables"}
report.in_tables: {one: "in {n} table", other: "in {n} tables"}
report.rows: {one: "{n} row", other: "{n} rows"}
report.differences: {one: "{n} difference", other: "{n} differences"}
report.open: {one: "{n} difference is open, {tables}.", other: "{n} differences are open, {tables}."}
report.accepted_count: {one: "{n} difference has been accepted.", other: "{n} differences have been accepted."}
report.compared: "Compared: {tables}, with {rows} on the source."
report.applied: "Rows written to the target: {rows}."
report.applied_none: Nothing was written to the target.
report.in_doubt: "More rows that may have been written as the run broke off: {rows}."
report.refused: "Rows that did not arrive: {rows}."
report.override: "{name} = {value}, where the link has {link}"
report.fact.source: Source
report.fact.target: Target
report.fact.link: Link
report.fact.command: Command
report.fact.started: Started
report.fact.ended: Ended
report.fact.by: Run by
report.fact.version: Sverka version
report.fact.override: Policy overridden
report.section.tables: Tables
report.section.not_compared: What was not compared
report.section.written: What was written
report.section.planned: What a sync would write
report.section.accepted: Accepted differences
report.section.differences: How the rows differ
report.head.table: Table
report.head.source_rows: Source rows
report.head.target_rows: Target rows
report.head.missing: Missing
report.head.changed: Changed
report.head.extra: Extra
report.head.other: Other
report.head.state: Result
report.head.what: What
report.head.detail: Details
report.head.inserted: Inserted
report.head.updated: Updated
report.head.deleted: Deleted
report.head.kind: Kind
report.head.rows: Rows
report.head.by: Accepted by
report.head.when: When
report.head.comment: Comment
report.head.column: Column
report.head.pattern: Pattern
report.head.sampled: In a sample
report.head.rule: Rule that would forgive it
report.head.key: Key
report.head.source: Source
report.head.target: Target
report.state.equal: equal
report.state.qualified: equal as compared
report.state.accepted: differs as accepted
report.state.differs: differs
report.state.uncompared: not compared
report.left.failed: The whole table
report.left.unaudited: The whole table; it was only written to
report.left.resumed: Changes since an earlier run read the table
report.resumed: "The result is from {when}, run {run}"
report.left.columns: Columns
report.left.filter: Rows outside this filter
report.left.rule: Differences that this rule forgives
report.left.in_flight: Rows that kept changing
report.left.unread: Earlier differences that were not read again
report.left.partial: Partitions that were not due
report.left.excluded: Tables that were not selected
report.left.target_only: Tables that only the target has
report.left.warning: Warning
report.left.everything: No table was compared.
report.left.nothing: "Nothing: every row and column of the source's tables that its user can see was compared."
report.by_policy: a policy
report.accepted_unnamed: Not listed here; the console has them.
report.range.missing: "Missing: {rows}, all those of the source with {column} from {first} to {last}."
report.range.extra: "Extra: {rows}, all those of the target with {column} from {first} to {last}."
report.schema: "Schema: {detail}"
report.share: "{rows} of {sampled}"
report.sample: "Rows shown: {shown} of {all}."
report.moved: In another partition
report.pattern.shift: a constant shift
report.pattern.rounding: rounding
report.pattern.null: NULL on one side
report.pattern.whitespace: white space
report.pattern.case: letter case
report.pattern.truncation: truncation
report.pattern.encoding: encoding
report.pattern.other: no pattern
report.sign.name: Reviewed by
report.sign.date: Date
report.sign.signature: Signature
report.silent: The run fell silent, so what it found and wrote is not known.
