# Completeness
dataset.kind: Dataset
dataset.timezone: Time zone
dataset.set_by: A set is
dataset.manifest: Manifest
set_by.snapshot_id: One snapshot
set_by.close_version: One close version
set_by.latest: Each key's latest
required.true: Required
required.false: Optional
calendar.about: Parts received of those expected. Days end by {zone} time.
calendar.previous: Previous month
calendar.next: Next month
calendar.keys: Keys against days
calendar.search: Key or owner
calendar.no_keys: There is no such key in this month.
calendar.no_keys.next: Choose another month, or list the expected keys in the roster.
day_state.published: Published
day_state.changed: Changed since
day_state.ready: Ready
day_state.expected: Incomplete
day_state.blocked: Has faults
day_state.late: Late
day_state.absent: Nothing came
day_state.silent: Nothing due
day_about.published: Readers get this set.
day_about.changed: Deliveries have changed since the last publication, which readers still get.
day_about.ready: Every required part is here, and every check passes.
day_about.expected: Some parts have not come; none is late yet.
day_about.blocked: Mend or withdraw the deliveries marked below.
day_about.late: Required parts are past their deadline. Call their owners, or waive them.
day_about.absent: The deadline has passed, and no part has come.
day_about.silent: Nothing is required, and nothing has come.
key.received: Received
key.empty: Received, empty
key.missing: Awaited
key.late: Late
key.stale: In another set
key.duplicate: Duplicate
key.extra: Not on the roster
key.problem: Has a fault
key.waived: Waived
key.optional_missing: Optional, absent
delivery.writing: Being written
delivery.failed: Failed
check.no_roster: There is no roster
check.no_manifest: The manifest has not come
check.not_in_manifest: Not in the manifest
check.not_delivered: In the manifest, but not delivered
check.count: The count differs from the manifest
check.checksum: The checksum differs from the manifest
check.total: A total differs from the manifest
check.failed: The check “{name}” failed
day.previous: Previous day
day.next: Next day
day.keys: Expected and received keys
day.no_keys: No such key is expected or delivered on this day.
day.no_keys.next: List the expected keys in the roster.
day.coverage: of the roster
day.snapshot: snapshot
day.close_version: close version
day.declared: Manifest
day.delivered: Delivered
day.deliveries: Deliveries
day.deadline: deadline
day.other_set: of another set
day.whole: The whole day
day.publish: Publish
day.waive: Waive
day.waive_reason: Why is it not needed on this day?
day.unwaive: Require again
day.withdraw: Withdraw
day.withdraw_question: This delivery will no longer count. Publications stay as they are.
day.late_owners: Late owners
day.no_owner: No owner
day.totals: Totals
day.total: Total
day.no_manifest: The supplier has declared no manifest for this set.
day.publications: Publications
day.not_published: None yet. A day can be published once it is ready.
day.revision: Revision {n}
day.parts:
  one: "{n} part"
  other: "{n} parts"
roster.about:
  one: "{n} key is expected on {day}."
  other: "{n} keys are expected on {day}."
roster.date: Roster on the date
roster.show: Show
roster.none: The roster is empty on this day.
roster.none.next: "An operator can add the keys here: one for each shop, branch or supplier that owes a part."
roster.owner: Owner
roster.duty: Duty
roster.deadline: Deadline, minutes
roster.deadline_about: Counted from the end of the day. Leave it empty for the dataset's.
roster.add: Add keys
roster.keys: Keys, one a line
roster.edit: Edit
roster.effective: Holds from {day}. Earlier days keep their roster.
roster.remove_question: Stop expecting {key} from {day}?

# What the forms of these pages did, or why they did nothing
done.published: The day is published.
done.waived: The key is waived for this day.
done.unwaived: The key is required again.
done.withdrawn: The delivery is withdrawn.
refused.not_ready: The day cannot be published.
refused.minutes: The deadline must be a whole number of minutes.
refused.no_keys: List at least one key.
