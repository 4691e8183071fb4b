# Decisions
decisions.queues: Queues
decisions.none: Nothing is in this queue.
decisions.none.next: The link's policies say which differences wait for a person.
decisions.which: Decide on
decisions.ticked: Those ticked
decisions.matching: All that match the filter
queue.decide: Waiting
queue.repair: To overwrite
queue.delete: To delete
queue.accepted: Accepted
queue_about.decide: Extras and conflicts that nothing will touch until you decide.
queue_about.repair: Copies that the next repair will overwrite, by policy or approval.
queue_about.delete: Objects that the next repair will delete, by policy or approval.
queue_about.accepted: Differences that may stand until either side changes.
decision.approve: Approve
decision.accept: Accept
decision.reset: Reset
decision_about.approve: The source wins. The next repair makes the target match it.
decision_about.accept: The differences stand. If either side changes, they will wait for you again.
decision_about.reset: The decisions are withdrawn, and the link's policies apply again.
confirm.title: Confirm the decision
confirm.approve:
  one: Approve {n} discrepancy?
  other: Approve {n} discrepancies?
confirm.accept:
  one: Accept {n} discrepancy?
  other: Accept {n} discrepancies?
confirm.reset:
  one: Reset {n} discrepancy?
  other: Reset {n} discrepancies?
confirm.overwritten:
  one: "{n} row will be overwritten on the target."
  other: "{n} rows will be overwritten on the target."
confirm.deleted:
  one: "{n} row will be deleted from the target."
  other: "{n} rows will be deleted from the target."
confirm.harmless: No row will be overwritten or deleted.
confirm.comment: Comment, for the log
confirm.type_count: Type {n} to confirm the deletion
confirm.nothing: There is nothing to decide on.
confirm.nothing.next: Tick some rows, or choose all that match the filter.
confirm.back: Back to the list
