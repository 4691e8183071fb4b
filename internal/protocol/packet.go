package protocol

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Phase says how the broker treats a packet's roots.
type Phase string

// The phases.
const (
	// PhaseRepair sends the roots as given, with no closure and no sorting.
	PhaseRepair Phase = "repair"
	// PhaseActualization follows references and sends dependencies first.
	PhaseActualization Phase = "actualization"
)

// PacketStatus is where a packet stands.
type PacketStatus string

// The statuses of a packet.
const (
	PacketOpen      PacketStatus = "open"
	PacketReady     PacketStatus = "ready"
	PacketDelivered PacketStatus = "delivered"
	PacketPartial   PacketStatus = "partial"
	PacketFailed    PacketStatus = "failed"

	// PacketUnfinished is a filter only: open or ready.
	PacketUnfinished PacketStatus = "unfinished"
)

// Ended reports whether nothing more of the packet will go out.
func (s PacketStatus) Ended() bool {
	return s == PacketDelivered || s == PacketPartial || s == PacketFailed
}

// ObjectState is where one object of a packet stands.
type ObjectState string

// The states of an object.
const (
	ObjectMissing     ObjectState = "missing"
	ObjectPresent     ObjectState = "present"
	ObjectUnavailable ObjectState = "unavailable"
	ObjectQueued      ObjectState = "queued"
	ObjectApplied     ObjectState = "applied"
	ObjectHeld        ObjectState = "held"
	ObjectSuperseded  ObjectState = "superseded"
	ObjectBlocked     ObjectState = "blocked"
	ObjectFailed      ObjectState = "failed"
)

// Object is one copy of an object as the source posts it.
type Object struct {
	Entity  string         `json:"entity" example:"Document_Order"`
	UID     Text           `json:"uid" example:"ord-1"`
	Body    jsontext.Value `json:"body,omitzero" doc:"Any JSON. It reaches the target byte for byte."`
	Version Text           `json:"version,omitzero" example:"172345"`
	Label   string         `json:"label,omitempty" doc:"What people call the object. The graph shows it; the target does not get it."`
	Refs    []ObjectKey    `json:"refs,omitempty"`
	IfMatch jsontext.Value `json:"if_match,omitzero" doc:"What the target should still hold; passed on untouched."`
	Group   Text           `json:"group,omitzero" doc:"Repair only: objects of one group are applied as one."`
	Deleted bool           `json:"deleted,omitzero" doc:"Repair only: the source has no such object. Stands in for body."`
}

// Key names the object.
func (o *Object) Key() ObjectKey { return ObjectKey{Entity: o.Entity, UID: o.UID} }

// PacketCall starts a packet or, with PacketID, adds to one.
type PacketCall struct {
	LinkKey
	PacketID      string      `json:"packet_id,omitempty" doc:"The packet to add to; absent to start one."`
	Phase         Phase       `json:"phase,omitempty" enum:"repair,actualization"`
	Objects       []Object    `json:"objects,omitempty" maxItems:"500000" doc:"The roots of a new packet; under a packet_id, the objects that it misses."`
	Missing       []Object    `json:"missing,omitempty" maxItems:"500000" doc:"Another name for objects under a packet_id."`
	Roots         []Object    `json:"roots,omitempty" maxItems:"500000" doc:"Further roots, while more is true."`
	Unavailable   []ObjectKey `json:"unavailable,omitempty" doc:"Missing objects that the source does not have."`
	More          *bool       `json:"more,omitempty" doc:"True keeps the packet open for further roots, until a call says false."`
	AssumePresent []string    `json:"assume_present,omitempty" doc:"Entities whose objects count as present unless they are roots."`
	Policy        Policy      `json:"policy,omitzero"`
	Position      string      `json:"position,omitempty" doc:"Opaque. The latest is kept, and the packet's batches carry it."`
	Sender        string      `json:"sender,omitempty" doc:"Opaque, and set by a packet's first call. Its batches carry it."`
}

// Packet is a packet's state.
type Packet struct {
	PacketID string `json:"packet_id"`
	LinkKey
	Phase   Phase               `json:"phase" enum:"repair,actualization"`
	Status  PacketStatus        `json:"status" enum:"open,ready,delivered,partial,failed"`
	More    bool                `json:"more"`
	Missing int                 `json:"missing"`
	Counts  map[ObjectState]int `json:"counts"`
	PacketSummary
	Warnings  int         `json:"warnings" doc:"Objects that were applied with a warning."`
	Held      []ObjectKey `json:"held"`
	Error     *string     `json:"error"`
	CreatedAt time.Time   `json:"created_at"`
	UpdatedAt time.Time   `json:"updated_at"`
}

// PacketSummary says what a packet is about.
type PacketSummary struct {
	Entities map[string]int `json:"entities" doc:"Objects by entity, less those that count as present."`
	Assumed  int            `json:"assumed" doc:"How many of the present objects are so only by assume_present."`
}

// PacketsQuery lists a link's packets, oldest first.
type PacketsQuery struct {
	LinkKey
	Paging
	Status PacketStatus `query:"status" enum:"open,ready,delivered,partial,failed,unfinished"`
	Order  string       `query:"order" enum:"oldest,newest" doc:"Which come first; the oldest by default."`
}

// MissingQuery asks what one packet misses, or all open packets of a link.
type MissingQuery struct {
	LinkKey
	Paging
	PacketID string `query:"packet_id"`
}

// MissingObject is an object that a closure asks the source for.
type MissingObject struct {
	PacketID       string `json:"packet_id"`
	Entity         string `json:"entity" example:"Catalog_Address"`
	UID            Text   `json:"uid" example:"addr-1"`
	Depth          int    `json:"depth" example:"2"`
	RequestedBy    string `json:"requested_by" example:"Catalog_Counterparty"`
	RequestedByUID Text   `json:"requested_by_uid" example:"cp-1"`
}

// Inventory is the target's word on what it has.
type Inventory struct {
	LinkKey
	Present []ObjectKey `json:"present,omitempty"`
	Absent  []ObjectKey `json:"absent,omitempty"`
}

// HoldsQuery asks which roots a packet would hold back.
type HoldsQuery struct {
	LinkKey
	Policy  Policy      `json:"policy,omitzero"`
	Objects []HoldsRoot `json:"objects" maxItems:"500000"`
}

// HoldsRoot is a root without its body.
type HoldsRoot struct {
	Entity  string `json:"entity"`
	UID     Text   `json:"uid"`
	Deleted bool   `json:"deleted,omitzero"`
}

// Holds answers a HoldsQuery.
type Holds struct {
	Held []HeldObject `json:"held"`
}

// HeldObject is a root that may not go out, and why.
type HeldObject struct {
	Entity string `json:"entity"`
	UID    Text   `json:"uid"`
	Reason string `json:"reason"`
}

// Outcome is what became of an object that was not plainly applied.
type Outcome struct {
	Entity  string        `json:"entity"`
	UID     Text          `json:"uid"`
	State   ObjectState   `json:"state"`
	Reason  FailureReason `json:"reason,omitempty"`
	Message string        `json:"message,omitempty"`
	Needs   []ObjectKey   `json:"needs,omitempty" doc:"Objects that the source should send again with this one, as one group."`
}

// Graph is a packet's closure.
type Graph struct {
	Nodes []GraphNode `json:"nodes"`
	Edges []GraphEdge `json:"edges"`
}

// GraphNode is one object of a closure. Roots have depth 0.
type GraphNode struct {
	Entity      string        `json:"entity"`
	UID         Text          `json:"uid"`
	Label       string        `json:"label,omitempty"`
	Depth       int           `json:"depth"`
	State       ObjectState   `json:"state"`
	Assumed     bool          `json:"assumed,omitzero" doc:"It is present only by assume_present: nobody has checked."`
	Message     *string       `json:"message"`
	Reason      FailureReason `json:"reason,omitempty"`
	Needs       []ObjectKey   `json:"needs,omitempty"`
	Deleted     bool          `json:"deleted,omitzero"`
	Order       int           `json:"order,omitzero" doc:"Its place in the load order, from 1. Only an object that was applied, or is about to go out, has one."`
	Group       string        `json:"group,omitempty" doc:"Shared by the objects of one cycle or one given group."`
	RequestedBy *int          `json:"requested_by,omitempty" doc:"The index of the node that pulled this one in."`
	BlockedBy   *int          `json:"blocked_by,omitempty" doc:"The index of the failed or unavailable node that blocks this one."`
	Lacked      *int          `json:"lacked,omitempty" doc:"The index of the node for lack of which the target last refused this one."`
	Later       *LastDelivery `json:"later,omitempty" doc:"For an object that this packet has not applied: what became of it in another packet since."`
	Obstacle    *int          `json:"obstacle,omitempty" doc:"The index of the node that keeps this one from the target now, at the end of the chain."`
}

// Key names the object.
func (n *GraphNode) Key() ObjectKey { return ObjectKey{Entity: n.Entity, UID: n.UID} }

// AppliedLater says that another packet has applied the object since.
func (n *GraphNode) AppliedLater() bool { return n.Later != nil && n.Later.State == ObjectApplied }

// GraphEdge runs from a referrer to what it refers to, by index into the nodes.
type GraphEdge struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// LastDelivery is what became of the latest attempt to send an object.
type LastDelivery struct {
	PacketID string        `json:"packet_id"`
	State    ObjectState   `json:"state"`
	Reason   FailureReason `json:"reason,omitempty"`
	Message  string        `json:"message,omitempty"`
	At       time.Time     `json:"at"`
}
