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
object_about.present: The target had it when the broker last heard, so it was not sent.
object_about.unavailable: The source says that it has no such object.
object_about.queued: It waits for the target to take it.
object_about.applied: The target has acknowledged it. An object that is here only because another needs it is written only if it was absent.
object_about.held: Its discrepancy is accepted or waits for a decision.
object_about.superseded: A newer copy got there first.
object_about.blocked: Something that it depends on could not be delivered.
object_about.failed: It was not applied.
reason.ref_broken: The target lacks what it refers to
reason.conflict: It clashes with what the target holds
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
column.entities: Entities
object.assumed: Not checked
object.stopped: Stopped
object.applied_later: Applied later
object_about.assumed: The sender assumed that the target has it, so it was not sent. Nobody has checked.
object_about.stopped: The packet failed before the target acknowledged it.
packet.created: created
packet.later: later, in
packet.see_later: See {packet}
packet.nothing_now: Nothing. It has been applied since.
packet.nothing_known: Nothing known. What it waited for has arrived since; send it again.
packet.was_stopped_by: here it was stopped by
packet.mended:
  one: "{n} object that did not arrive with this packet has been applied by a later one."
  other: "{n} objects that did not arrive with this packet have been applied by later ones."
hold.unaudited: "Held: inserts wait for an operator, and the target is not known to have it. An audit puts it in the queue."
hold.parent_held: "Held: it refers to an object that is held."
hold.moved: "Held: it has moved to another partition, so it is not deleted."
hold.accepted: "Held: its discrepancy is accepted."
hold.undecided: "Held: its discrepancy waits for a decision."
