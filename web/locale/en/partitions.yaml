# Partitions
partitions.view: View
partitions.list: List
partitions.tree: Tree
partitions.days: By day
partitions.path: Path
partitions.all: All
partitions.audit: Audit again
partitions.audit_all: Audit all again
partitions.count:
  one: "{n} partition"
  other: "{n} partitions"
partitions.in_flight:
  one: "{n} object kept changing"
  other: "{n} objects kept changing"
partitions.none: No partition has been reported here.
partitions.none.next: Run an audit, or start an agent on each side.
partitions.no_days: No partition here has a date in its path.
partitions.no_days.next: Partition a table by day in the agent's configuration, and its history will be drawn here.
partitions.days_about: A day takes the gravest state of its partitions. A number counts its open and accepted discrepancies; a blank day has no partition.
state.match: Match
state.mismatch: Mismatch
state.waiting: Waiting
state.needs_items: Comparing lists
state.overdue: Overdue
state.error: Unreadable
waiting_for.source: waits for the source
waiting_for.target: waits for the target
task.report: a new report is asked for
task.digests: digests are asked for
task.items: lists are asked for
task.recheck: a recheck is asked for
task.bodies: copies are asked for
partitions.requested:
  one: "{n} partition waits for the audit that was asked for; its state is that of the last one. The page refreshes by itself."
  other: "{n} partitions wait for the audit that was asked for; their states are those of the last one. The page refreshes by itself."
partitions.days_elsewhere:
  one: "{n} day that differs or is not compared is on another page."
  other: "{n} days that differ or are not compared are on other pages."
partitions.undated:
  one: "{n} partition that differs or is not compared has no date, and is not drawn here."
  other: "{n} partitions that differ or are not compared have no date, and are not drawn here."
