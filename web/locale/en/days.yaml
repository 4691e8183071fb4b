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
day_state.published_waived: Published in part
day_state.roster_changed: Roster changed
day_state.check_failed: Fails since
day_state.ready_waived: Ready in part
day_state.mixed: Mixed sets
day_state.pruned: Not kept
day_state.before_start: Before the start
day_about.published: Readers get this set.
day_about.changed: Deliveries have changed since the last publication, which readers still get. If a file was rewritten in place, it no longer matches the published checksum.
day_about.ready: Every required part is here, and every check passes.
day_about.expected: Some parts have not come; none is late yet.
day_about.blocked: A check fails, or a part is doubled or not on the roster. The faults are marked below.
day_about.late: Required parts are past their deadline. Call their owners, or waive them.
day_about.absent: The deadline has passed, and no part has come.
day_about.silent: Nothing is required, and nothing has come.
day_about.published_waived: Readers get this set. It lacks the keys that were waived.
day_about.roster_changed: The deliveries are as published, and readers still get them. The roster or a waiver has changed since, so they are no longer a whole set.
day_about.check_failed: The parts are those published, and readers still get them. A check now fails.
day_about.ready_waived: Every required part is here, except those that are waived.
day_about.mixed: Some required parts came only in another set, and sets are never mixed.
day_about.pruned: Retention has removed this day's deliveries. It was never published.
day_about.before_start: This day lies before the dataset began.
key.received: Received
key.empty: Received, empty
key.missing: Awaited
key.late: Late
key.stale: In another set
key.duplicate: Duplicate
key.extra: Not on the roster
key.problem: Has a fault
key.waived: Waived
key.unrecorded: No record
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
part_check.unreadable: The part cannot be read
part_check.header: The header is wrong
part_check.total: The part's own check of a total failed
part_check.no_manifest: The manifest has not come
part_check.date: The check of dates failed
part_check.key: The check of the key failed
part_check.unique: The check of uniqueness failed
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
day.deadline: due {day}, {time} {zone}
day.other_set: of another set
day.whole: The whole day
day.publish: Publish
day.waive: Waive
day.waive_reason: Why is it not needed on this day?
day.unwaive: Require again
day.withdraw: Withdraw
day.withdraw_question: This delivery will not count until it changes or is restored. Publications stay as they are.
day.withdrawals: Withdrawn
day.restore: Restore
day.withdraw_manifest: Withdraw the manifest
day.withdraw_manifest_question: This set will be judged without a manifest, until one is sent again.
day.changed_keys: "Not as in revision {n}: {keys}"
day.not_as_published: not as published
day.published_without: "Without {key}, waived by {name}: {reason}"
day.count_total: Rows
day.unchecked: not checked
day.unchecked_about: The manifest's totals include a waived part whose share is not known.
day.waived_rows: The rest of the declared rows are in waived parts.
day.rows:
  one: "{n} row"
  other: "{n} rows"
day.late_owners: Late owners
day.no_owner: No owner
day.totals: Totals
day.total: Total
day.no_manifest: This set has no manifest.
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
roster.deadline_about: Counted from the end of the day in {zone}. Leave it empty for the dataset's.
roster.add: Add keys
roster.keys: Keys, one a line
roster.edit: Edit
roster.effective: Later days follow, until this key's next planned change. Earlier days keep their roster.
roster.remove_question: Stop expecting {key}?
roster.key_and_owner: Key and owner
roster.from: From the day
roster.ahead: Changes ahead
roster.nothing_ahead: The roster does not change after {day}.
roster.no_match_ahead: No change ahead matches the search.
roster.joins: joins the roster
roster.leaves: leaves the roster
roster.edited_by: edited by {name}

# What the forms of these pages did, or why they did nothing
done.published: The day is published.
done.waived: The key is waived for this day.
done.unwaived: The waiver is taken back.
done.withdrawn: The delivery is withdrawn.
done.restored: The delivery counts again.
done.manifest_withdrawn: The manifest is withdrawn.
refused.not_ready: The day cannot be published.
refused.minutes: The deadline must be a whole number of minutes.
refused.no_keys: List at least one key.
