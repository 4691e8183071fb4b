package protocol

import "github.com/go-json-experiment/json/jsontext"

// Mode says how the target writes an object.
type Mode string

// The modes.
const (
	ModeUpsert Mode = "upsert"
	ModeInsert Mode = "insert" // only if absent
	ModeDelete Mode = "delete"
)

// ExportQuery asks for the link's next batch.
type ExportQuery struct {
	LinkKey
	MaxObjects int     `query:"max_objects" minimum:"1" doc:"At most this many objects, unless one group is larger."`
	Consumer   string  `query:"consumer" doc:"Who takes the batch. Any other consumer gets 409 until the lease ends."`
	Wait       float64 `query:"wait" minimum:"0" doc:"Seconds to wait for a batch; at most 60."`
}

// Batch is a run of one packet's objects, in the order to apply them.
type Batch struct {
	BatchID  string        `json:"batch_id"`
	Sequence int64         `json:"sequence" doc:"Only grows on a link, so a target can fence on it."`
	PacketID string        `json:"packet_id"`
	Phase    Phase         `json:"phase" enum:"repair,actualization"`
	Position string        `json:"position,omitempty"`
	Sender   string        `json:"sender,omitempty"`
	Objects  []BatchObject `json:"objects,omitempty"`
}

// BatchObject is one object as the target receives it. What it lacks arrives as null.
type BatchObject struct {
	Entity  string         `json:"entity" example:"Document_Order"`
	UID     Text           `json:"uid" example:"ord-1"`
	Version Text           `json:"version" nullable:"true"`
	Body    jsontext.Value `json:"body"`
	Refs    []ObjectKey    `json:"refs"`
	IfMatch jsontext.Value `json:"if_match"`
	Mode    Mode           `json:"mode" enum:"upsert,insert,delete"`
	Group   string         `json:"group" nullable:"true"`
}

// Key names the object.
func (o *BatchObject) Key() ObjectKey { return ObjectKey{Entity: o.Entity, UID: o.UID} }

// FailureReason says why an object was not applied.
type FailureReason string

// The reasons. A target gives the first three.
const (
	ReasonRefBroken FailureReason = "ref_broken"
	ReasonConflict  FailureReason = "conflict"
	ReasonError     FailureReason = "error"

	// ReasonOvertaken is the broker's own: a newer copy was inserted first, so the source must send this root again.
	ReasonOvertaken FailureReason = "overtaken"
)

// Ack marks a batch as applied, but for its failures and their groups.
type Ack struct {
	BatchID  string       `json:"batch_id"`
	Failures []AckFailure `json:"failures,omitempty"`
	Warnings []AckWarning `json:"warnings,omitempty"`
}

// AckFailure is an object that the target refused.
type AckFailure struct {
	Entity  string        `json:"entity"`
	UID     Text          `json:"uid"`
	Reason  FailureReason `json:"reason" enum:"ref_broken,conflict,error"`
	Ref     *ObjectKey    `json:"ref,omitempty" doc:"With ref_broken: the object that the target lacks."`
	Message string        `json:"message,omitempty"`
	Needs   []ObjectKey   `json:"needs,omitempty" doc:"Objects that the source should send again with this one, as one group."`
}

// AckWarning is a remark on an object that was applied.
type AckWarning struct {
	Entity  string `json:"entity"`
	UID     Text   `json:"uid"`
	Message string `json:"message"`
}
