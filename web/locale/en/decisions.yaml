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
queue.accepted: Kept
queue_about.decide: Differences that nothing will touch until you decide.
queue_about.repair: Copies that the next repair will try to overwrite, by policy or decision.
queue_about.delete: Objects that the next repair will try to delete, by policy or decision.
queue_about.accepted: Differences that may stand until either side changes.
decision.approve: Match the source
decision.accept: Keep as it is
decision.reset: Return to the policy
decision_about.approve: The source wins. The next repair makes the target match it.
decision_about.accept: The target keeps what it has. If either side changes, the difference will wait for you again.
decision_about.reset: The decisions are withdrawn, and the link's policies apply again.
confirm.title: Confirm the decision
confirm.approve:
  one: Change the target for {n} discrepancy?
  other: Change the target for {n} discrepancies?
confirm.accept:
  one: Keep the target as it is for {n} discrepancy?
  other: Keep the target as it is for {n} discrepancies?
confirm.reset:
  one: Return {n} discrepancy to the policy?
  other: Return {n} discrepancies to the policy?
confirm.overwritten:
  one: "{n} row will be overwritten on the target."
  other: "{n} rows will be overwritten on the target."
confirm.deleted:
  one: "{n} row will be deleted from the target."
  other: "{n} rows will be deleted from the target."
confirm.harmless: This will overwrite or delete no row.
confirm.comment: Comment, for the log
confirm.type_count: Type {n} to confirm the deletion
confirm.nothing: There is nothing to decide on.
confirm.nothing.next: Tick some rows, or choose all that match the filter.
confirm.back: Back to the list
queue.actualize: To insert
queue_about.actualize: Objects that the next repair will try to insert, by policy or decision.
confirm.inserted:
  one: "{n} row will be inserted into the target."
  other: "{n} rows will be inserted into the target."
late.title: Too late to stop the write
late.count:
  one: It is too late for {n} row.
  other: It is too late for {n} rows.
late.about: The target has written the rows below, or is writing them now, so the decision leaves them out. A repair by Sverka can be taken back with sverka undo.
late.packet: Packet
late.written: Written
late.taken: Taken by the target, with no answer yet
refusal.actualize: Not inserted
refusal.repair: Not overwritten
refusal.delete: Not deleted
refusal.about: The last attempt did not succeed. Each repair tries again, and agents do so by themselves.
