# The frame of every page
nav.skip: Skip to the content
nav.main: Main
nav.overview: Overview
nav.users: Users
nav.tokens: Tokens
nav.link: Link
nav.partitions: Partitions
nav.discrepancies: Discrepancies
nav.decisions: Decisions
nav.packets: Packets
nav.policies: Policies
nav.log: Log
nav.calendar: Calendar
nav.roster: Roster
nav.preferences: Language and theme
nav.language: Language
nav.theme: Theme
nav.sign_out: Sign out
nav.offline: The broker does not answer. What you see may be out of date.
theme.system: System
theme.light: Light
theme.dark: Dark
side.source: Source
side.target: Target
pager.first: First page
pager.next: Next page
list.more:
  one: and {n} more
  other: and {n} more
filter.apply: Filter
filter.any: Any
filter.clear: Clear the filter
filter.no_match: Nothing matches.
filter.no_match.next: Try fewer or wider conditions.
form.save: Save
form.cancel: Back
form.remove: Remove
field.name: Name
field.password: Password
csv.separator: ","

# Headings of tables
column.tick: Tick all on this page
column.actions: Actions
column.action: Next step
column.changed: Changed
column.compared: Compared
column.created: Created
column.detail: Details
column.entity: Entity
column.found: Found
column.key: Key
column.kind: Kind
column.month: Month
column.object: Object
column.objects: Objects
column.open: Open
column.packet: Packet
column.partition: Partition
column.state: State
column.status: Status
column.what: What
column.when: When
column.who: Who

# What a form did, or why it did nothing
done.saved: Saved.
done.signed_out: You have signed out.
done.password: The password is changed. Every sign-in made with the old one has ended.
done.user_added: The user is added.
done.user_removed: The user is removed.
done.token_revoked: The token is revoked.
done.audit:
  one: Both sides are asked to report {n} partition again.
  other: Both sides are asked to report {n} partitions again.
done.bodies: Both sides are asked for their copies. The fields will appear here when they answer.
done.decided:
  one: The decision on {n} discrepancy is recorded.
  other: The decision on {n} discrepancies is recorded.
done.cancelled: The packet is cancelled.
done.published: The day is published.
done.waived: The key is waived for this day.
done.unwaived: The key is required again.
done.withdrawn: The delivery is withdrawn.
refused.title: That did not work
refused.go_home: Go to the overview
refused.403: Your role or scope does not allow this.
refused.404: There is no such thing here.
refused.409: The present state does not allow this. Nothing was changed.
refused.422: The input is not valid. Nothing was changed.
refused.500: The broker could not finish this request; its log says why. Try again in a moment.
refused.503: The broker cannot reach its database. Try again in a moment.
refused.unreadable: The form is too large or damaged. Nothing was changed.
refused.stale_form: "This form is out of date. Nothing was changed: reload the page and send it again."
refused.sign_in: The name or the password is wrong.
refused.too_many: Too many failed attempts. Wait five minutes and try again.
refused.token_password: You signed in with a token, which has no password.
refused.moved_on: "The discrepancies changed while you were reading. Nothing was decided: check the new numbers and confirm again."
refused.type_count: Type the number of rows that will be deleted. Nothing was decided.
refused.not_sure: Tick the box to allow deleting. Nothing was changed.
refused.not_ready: The day cannot be published.
refused.minutes: The deadline must be a whole number of minutes.
refused.no_keys: List at least one key.

# Signing in, users and tokens
sign_in.title: Sign in to Sverka
sign_in.motto: See that the copy is right, or exactly where it is not.
sign_in.submit: Sign in
sign_in.with_token: To use a token, paste it here and leave the name empty.
sign_in.no_user: "No user yet? Add one where the broker runs:"
password.title: Change password
password.old: Present password
password.new: New password
password.rule:
  one: At least {n} character.
  other: At least {n} characters.
users.about: People who can sign in to this console.
users.none: There are no users.
users.none.next: Add one for each person, so that the log shows who decided what.
users.add: Add a user
users.reset: Set a password
users.remove: Remove
users.remove_question: Remove {name}? They are signed out at once. Their decisions stay on record.
tokens.about: Keys to the API for agents, producers and scripts.
tokens.none: There are no tokens.
tokens.none.next: Make one for each agent, limited to its side and its link.
tokens.create: Make a token
tokens.issued: Copy the token of {name} now. It will not be shown again.
tokens.revoke: Revoke
tokens.revoke_question: Revoke {name}? Whatever uses it stops working at once.
grant.roles: Roles
grant.scope: Scope
grant.everywhere: Everything
grant.limit: Limit to a link or a dataset
role.viewer: Viewer
role.source: Source
role.target: Target
role.producer: Producer
role.operator: Operator
role.admin: Admin
role_may.viewer: Reads, and changes nothing
role_may.source: Reports for the source, sends packets
role_may.target: Reports for the target, takes batches
role_may.producer: Delivers parts, publishes days
role_may.operator: Decides, sets policies, publishes
role_may.admin: Everything, users and tokens too

# Overview
overview.links: Links
overview.datasets: Datasets
overview.no_links: Nothing has been compared yet.
overview.no_links.next: Audit a copy against its source, and the link will appear here.
overview.no_datasets: No dataset is being watched.
overview.no_datasets.next: Check a day's files against a roster, and its calendar will appear here.
overview.source_heard: Source heard
overview.target_heard: Target heard
overview.ratio: Consistency
overview.threshold: threshold {share}
overview.coverage: Coverage
overview.of_partitions:
  one: of {n} partition
  other: of {n} partitions
overview.open: Open
overview.accepted:
  one: "{n} accepted"
  other: "{n} accepted"
overview.to_decide: Wait for a decision
overview.overdue: Overdue
overview.trend: Open after each audit
overview.trend_about: Open discrepancies went from {from} to {to}
overview.peak: at most {n}
overview.current: "Latest published:"
overview.never_published: Nothing published yet
standing.equal: Equal
standing.near: Within the threshold
standing.unequal: Different
standing.unknown: Not fully compared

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

# Discrepancies
discrepancies.count:
  one: "{n} discrepancy"
  other: "{n} discrepancies"
discrepancies.all_open: All open
discrepancies.search: Uid or label
discrepancies.export: Export CSV
discrepancies.moved: moved
discrepancies.seen:
  one: seen {n} time
  other: seen {n} times
discrepancies.none: No discrepancy is open.
discrepancies.none.next: Check under Partitions that everything has been compared lately.
discrepancies.show_all: Show accepted and resolved ones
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
action.actualize: Send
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
guard.acceptance_lapsed: It was accepted, and has changed since.
decided_by.approve: approved by {name}
decided_by.accept: accepted by {name}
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
event.approve: Approved
event.accept: Accepted
event.reset: Returned to the policy
event.lapsed: The decision lapsed
diff.title: Field by field
diff.field: Field
diff.whole: The whole object
diff.none: The broker holds hashes of this object, not its fields.
diff.none.next: An operator can ask the agents for both copies. A one-off audit uploads them for a sample of what it finds.
diff.request: Ask for both copies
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

# Policies and the log
policies.about: A change applies at once to every unresolved discrepancy that has no decision.
policies.link: For the link
policies.entities: For one entity
policies.no_entities: Every entity follows the link.
policies.as_link: As the link
policies.set: Set
policies.remove_question: Let {entity} follow the link's policies again?
policies.sure: I understand that repairs will delete extras from the target without asking, those waiting now too.
policies.bounds: Limits and timing
conflict.source_wins: The source wins
conflict.target_wins: The target wins
conflict.manual: Ask an operator
extra.manual: Ask an operator
extra.keep: Keep them
extra.delete: Delete them
on_unavailable.block: Hold back what needs it
on_unavailable.deliver: Deliver anyway
setting.conflict: When copies differ
setting.extra: Extras on the target
setting.max_auto_delete: Most automatic deletes
setting.on_unavailable: When a reference is unavailable
setting.threshold: Threshold
setting.audit_period_seconds: Audit period, seconds
setting.report_timeout_seconds: Report time-out, seconds
setting.max_depth: Deepest closure
setting.max_closure_size: Largest closure
setting.target_drain_seconds: Time for a batch, seconds
setting.lease_seconds: Lease, seconds
setting.packet_timeout_seconds: Packet time-out, seconds
setting_about.conflict: If the source wins, repairs overwrite without asking.
setting_about.extra: Objects that the source does not have.
setting_about.max_auto_delete: With more extras than this, all of them wait for an operator.
setting_about.on_unavailable: Deliver only to a target that tolerates a dangling reference.
setting_about.threshold: The least consistency that passes, from 0 to 1.
setting_about.audit_period_seconds: When a partition is due again; 0 is never.
setting_about.report_timeout_seconds: After this, a waiting partition is overdue.
setting_about.max_depth: How many references deep one packet may go.
setting_about.max_closure_size: How many objects one packet may hold.
setting_about.target_drain_seconds: Batches are sized to take the target about this long.
setting_about.lease_seconds: How long a batch belongs to one consumer.
setting_about.packet_timeout_seconds: An open packet that hears nothing for this long fails.
log.about: Who changed what on this link, newest first.
log.none: Nobody has changed anything here.
log.none.next: Make a decision or change a policy, and it will be recorded here.
log_action.settings: Changed the policies
log_action.decision: Decided
log_action.audit: Asked for an audit
log_action.forget: Forgot partitions
log_action.cancel: Cancelled a packet

# Packets
packets.about: What was sent to the target, newest first.
packets.none: Nothing has been sent on this link.
packets.none.next: Repair the copy, or start both agents with --repair.
packet.cancel: Cancel the packet
packet.cancel_question: Nothing more of it will go out. What the target has applied stays.
packet.empty: This packet holds no objects.
packet.empty.next: Its source has not sent any yet. Reload the page later.
packet.load_order: Load order
packet.order: No.
packet.why: Why it is here
packet.obstacle: What blocks it
packet.root: Sent by the source
packet.root_deleted: The source asks to delete it
packet.referred_by: needed by
packet.waits_for: depends on
packet.needs: must be sent with
packet.group: loaded as one with group {name}
packet.its_discrepancies: Its discrepancies
packet_status.open: Gathering
packet_status.ready: Ready
packet_status.delivered: Delivered
packet_status.partial: Partial
packet_status.failed: Failed
phase.repair: repair
phase.actualization: actualization
phase_about.repair: "A repair: its objects go out in the order given."
phase_about.actualization: "An actualization: the broker follows references, and sends first what others depend on."
object.missing: Asked for
object.present: Already there
object.unavailable: Unavailable
object.queued: Queued
object.applied: Applied
object.held: Held
object.superseded: Superseded
object.blocked: Blocked
object.failed: Failed
object_about.missing: The broker waits for the source to send it.
object_about.present: The target has it, so it is not sent.
object_about.unavailable: The source says that it has no such object.
object_about.queued: It waits for the target to take it.
object_about.applied: The target has acknowledged it.
object_about.held: Its discrepancy is accepted or waits for a decision.
object_about.superseded: A newer copy got there first.
object_about.blocked: Something that it depends on could not be delivered.
object_about.failed: It was not applied.
reason.ref_broken: The target lacks what it refers to
reason.conflict: The target's copy changed meanwhile
reason.error: The target refused it
reason.overtaken: A newer copy overtook it, so it must be sent again
graph.title: Closure graph
graph.roots: Roots
graph.depth: Depth {n}
graph.objects:
  one: "{n} object"
  other: "{n} objects"
graph.cycle: as one
graph.about: "An arrow leads to what an object refers to; # is its place in the load order. Dashed arrows join a cycle, which is loaded as one."
graph.folded: "This closure is too large to draw whole: open an entity, then an object."
graph.show_all: Back to the whole packet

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

# Time
time.now: just now
time.never: never
time.ago: "{span} ago"
time.ahead: in {span}
time.minutes:
  one: "{n} minute"
  other: "{n} minutes"
time.hours:
  one: "{n} hour"
  other: "{n} hours"
time.days:
  one: "{n} day"
  other: "{n} days"
month.01: January
month.02: February
month.03: March
month.04: April
month.05: May
month.06: June
month.07: July
month.08: August
month.09: September
month.10: October
month.11: November
month.12: December
month_of.01: January
month_of.02: February
month_of.03: March
month_of.04: April
month_of.05: May
month_of.06: June
month_of.07: July
month_of.08: August
month_of.09: September
month_of.10: October
month_of.11: November
month_of.12: December
weekday.0: Sun
weekday.1: Mon
weekday.2: Tue
weekday.3: Wed
weekday.4: Thu
weekday.5: Fri
weekday.6: Sat
