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
