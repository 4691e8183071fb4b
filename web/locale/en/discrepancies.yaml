# Discrepancies
discrepancies.count:
  one: "{n} discrepancy"
  other: "{n} discrepancies"
discrepancies.search_all: Uid, label or path
discrepancies.search: Uid or label
discrepancies.export: Export CSV
discrepancies.decide: Decide on these
discrepancies.moved: moved
discrepancies.seen:
  one: seen {n} time
  other: seen {n} times
discrepancies.none: No discrepancy is open.
discrepancies.none.next: Check under Partitions that everything has been compared lately.
discrepancies.show_all: Show accepted and resolved ones
discrepancies.column: Changed column
exact.partition_id: Partition
exact.prefix: Path starts with
exact.source_uid: Uid
exact.run_id: Run
kind.missing: Missing
kind.extra: Extra
kind.version_mismatch: Version differs
kind.body_mismatch: Content differs
kind.ref_broken: Broken reference
kind.duplicate: Duplicate
kind.partition_mismatch: Partition differs
kind.report_error: Report error
kind_about.missing: The source has this object, and the target does not.
kind_about.extra: The target has this object, and the source does not.
kind_about.version_mismatch: Both sides have this object, in different versions.
kind_about.body_mismatch: Both sides have this object, with different content.
kind_about.ref_broken: This object refers to one that is not there.
kind_about.duplicate: One side lists this uid more than once.
kind_about.partition_mismatch: The fingerprints differ, and no list has shown where yet.
kind_about.report_error: The reports on this partition could not be compared.
action.actualize: Insert
action.repair: Overwrite
action.delete: Delete
action.decide: Decide
action.none: None
action_about.actualize: The next repair sends it, with all that it refers to.
action_about.repair: The next repair replaces the target's copy.
action_about.delete: The next repair deletes it from the target.
action_about.decide: Nothing happens until an operator decides.
action_about.none: A repair does not act on this one. An audit that no longer finds it resolves it.
status.open: Open
status.accepted: Accepted
status.resolved: Resolved
status.unresolved: Open or accepted
status.all: All
guard.empty_source: "Held: the source reported this partition empty."
guard.max_auto_delete: "Held: there is more to delete than the link allows without a decision."
guard.similar_uid: "Held: a missing object has the same uid but for case or spaces."
discrepancy.unread: "The latest audit's filter left this object out. It stays until an audit reads it."
guard.partly_compared: "Held: a partition of this entity is only partly compared. Deleting waits until its audit ends."
guard.unread: "Held: the latest audit's filter left this object out."
guard.acceptance_lapsed: It was accepted, and has changed since.
decided_by.approve: decided by {name}
decided_by.accept: kept as it is by {name}
discrepancy.resolved: This no longer stands. Below is what differed.
discrepancy.id: Id
discrepancy.moved: "The object has moved: the target keeps it in {from}, the source in {to}."
discrepancy.both_halves: Show both sides of the move
discrepancy.ref: Refers to
discrepancy.needed_by: Needed by
discrepancy.version: version {version}
discrepancy.history: History
discrepancy.last_delivery: Last delivery
discrepancy.never_sent: No attempt to send this object is on record.
found_on.source: broken on the source
found_on.target: broken on the target
event.opened: Found
event.changed: Changed
event.resolved: Resolved
event.reopened: Found again
event.approve: To match the source
event.accept: Kept as it is
event.reset: Returned to the policy
event.lapsed: The decision lapsed
event.cause: "Under rules that were new: {rules}"
diff.title: Field by field
diff.field: Field
diff.whole: The whole object
diff.none: The broker holds hashes of this object, not its fields.
diff.none.next: There is no working agent on each side to fetch them.
diff.gone: The copies of this object were not kept.
diff.gone.next: The difference no longer stands, so they cannot be fetched.
diff.fetching: The agents are asked for both copies.
diff.fetching.next: The fields will appear here when they answer. An agent that runs with --no-bodies never does.
diff.request: Ask for both copies, for when the agents are back
diff.equal: The two copies have the same fields.
diff.equal.next: Only a version differs, or the object has changed since the audit. Audit its partition again.
diff.more:
  one: "{n} more field differs. The API lists all."
  other: "{n} more fields differ. The API lists all."
diff.about: Equal fields are hidden. ␣ is a space, ⇥ a tab, ↵ a line break.
value.absent: absent
value.null: "NULL"
value.empty: "\"\" empty string"
value.string: string
value.number: number
value.boolean: boolean
value.nested: list or object
status.replaced: Replaced
discrepancy.replaced: This stood only while the lists were compared. Each object that differs has a discrepancy of its own.
