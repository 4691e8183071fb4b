# Policies and the log
policies.about: A change applies at once to every unresolved discrepancy that has no decision.
policies.link: For the link
policies.entities: For one entity
policies.no_entities: Every entity follows the link.
policies.as_link: As the link
policies.set: Set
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
setting_about.threshold: "The least consistency ratio that passes, from 0 to 1. The ratio is 1 − open discrepancies ÷ partitions."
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
policies.unchanged: Leave as it is
policies.change: Change
policies.unknown: Never audited
policies.unknown_about: No audit has reported an entity named {entity}, so this protects nothing yet. The name must be exact, with its schema.
policies.confirm: Change the policies?
policies.confirm_about: The numbers are for the discrepancies known now. The policies also apply, without asking, to all that later audits find.
missing.insert: Insert them
missing.manual: Ask an operator
setting.missing: Missing from the target
setting_about.missing: Objects that only the source has. One that waits also holds back those that refer to it.
log.rows: Rows of this decision
log.rows_about: Each as it stands now. Its own page has its history.
actor.user: user
actor.token: token
