# A link's tables, and its deletion
nav.tables: Tables
column.table: Table
tables.search: Table
tables.columns: Changed columns
tables.none: No table has been compared here.
tables.none.next: Run an audit, or start an agent on each side.
tables.last_run: last run
tables.written_since: Changed since by an apply or an undo
tables.ignored: Not compared
tables.filters: Only rows
tables.rules: Rules
tables.sampled: ({rows} of {sampled} sampled)
tables.rule: Would be forgiven by
tables.ratio: "Consistency ratio: {ratio}, against a threshold of {threshold}. It is 1 − open discrepancies ÷ partitions, so it is not a share of rows: with few partitions, a few differences bring it to 0."
tables.forget: Forget
tables.forget_about: "Forget {entity}, as it was dropped or excluded? Its partitions leave the lists and totals, and its discrepancies are closed with their decisions. No database is changed, and it comes back if a run compares it again."
table_state.equal: Equal
table_state.qualified: Equal as compared
table_state.accepted: Differs as accepted
table_state.partly: Not fully compared
table_state.differs: Different
table_state.failed: Could not be compared
counted.status.accepted: {one: accepted, other: accepted}
done.table_forgotten: The table is forgotten.
delete.link: Delete the link
delete.title: Delete this link?
delete.about: No database is changed. This cannot be undone.
delete.loses: "Its runs, packets, decisions and log are deleted, with its discrepancies: {open} open and {accepted} accepted."
delete.policies: Its policies are deleted too. The next run with these ids starts a new link on the default policies, under which a repair overwrites the target's changes.
delete.type: Type the source's id to confirm
done.link_deleted: The link is deleted.
refused.type_source: Type the source's id as it is shown. Nothing was deleted.
