# The word that follows a count of states
counted.state.match: {one: matches, other: match}
counted.state.mismatch: {one: differs, other: differ}
counted.state.waiting: {one: waiting, other: waiting}
counted.state.needs_items: {one: being compared, other: being compared}
counted.state.overdue: {one: overdue, other: overdue}
counted.state.error: {one: unreadable, other: unreadable}
counted.kind.missing: {one: missing, other: missing}
counted.kind.extra: {one: extra, other: extra}
counted.kind.version_mismatch: {one: with another version, other: with another version}
counted.kind.body_mismatch: {one: with other content, other: with other content}
counted.kind.ref_broken: {one: broken reference, other: broken references}
counted.kind.duplicate: {one: duplicate, other: duplicates}
counted.kind.partition_mismatch: {one: partition differs, other: partitions differ}
counted.kind.report_error: {one: report error, other: report errors}
counted.object.missing: {one: asked for, other: asked for}
counted.object.present: {one: already there, other: already there}
counted.object.assumed: {one: not checked, other: not checked}
counted.object.unavailable: {one: unavailable, other: unavailable}
counted.object.queued: {one: queued, other: queued}
counted.object.stopped: {one: stopped, other: stopped}
counted.object.applied: {one: applied, other: applied}
counted.object.held: {one: held, other: held}
counted.object.superseded: {one: superseded, other: superseded}
counted.object.blocked: {one: blocked, other: blocked}
counted.object.failed: {one: failed, other: failed}
counted.key.received: {one: received, other: received}
counted.key.empty: {one: received empty, other: received empty}
counted.key.missing: {one: awaited, other: awaited}
counted.key.late: {one: late, other: late}
counted.key.stale: {one: in another set, other: in another set}
counted.key.duplicate: {one: with duplicates, other: with duplicates}
counted.key.extra: {one: not on the roster, other: not on the roster}
counted.key.problem: {one: with a fault, other: with a fault}
counted.key.unrecorded: {one: with no record, other: with no record}
counted.key.waived: {one: waived, other: waived}
counted.key.optional_missing: {one: optional and absent, other: optional and absent}
counted.all: {one: in all, other: in all}
