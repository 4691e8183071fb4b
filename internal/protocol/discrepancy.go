package protocol

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the sort of fault that a discrepancy records.
type Kind string

// The kinds of discrepancy.
const (
	KindMissing           Kind = "missing"
	KindExtra             Kind = "extra"
	KindVersionMismatch   Kind = "version_mismatch"
	KindBodyMismatch      Kind = "body_mismatch"
	KindRefBroken         Kind = "ref_broken"
	KindDuplicate         Kind = "duplicate"
	KindPartitionMismatch Kind = "partition_mismatch"
	KindReportError       Kind = "report_error"
)

// Kinds lists every kind.
func Kinds() []Kind {
	return []Kind{KindMissing, KindExtra, KindVersionMismatch, KindBodyMismatch,
		KindRefBroken, KindDuplicate, KindPartitionMismatch, KindReportError}
}

// Action is what should be done about a discrepancy.
type Action string

// The actions.
const (
	ActionNone      Action = "none"
	ActionActualize Action = "actualize"
	ActionRepair    Action = "repair"
	ActionDelete    Action = "delete"
	ActionDecide    Action = "decide"
)

// Actions lists every action.
func Actions() []Action {
	return []Action{ActionActualize, ActionRepair, ActionDelete, ActionDecide, ActionNone}
}

// DiscrepancyStatus says whether a fault still stands, and whether anyone minds.
type DiscrepancyStatus string

// The statuses of a discrepancy; the last two serve only as filters.
const (
	DiscrepancyOpen       DiscrepancyStatus = "open"
	DiscrepancyAccepted   DiscrepancyStatus = "accepted"
	DiscrepancyResolved   DiscrepancyStatus = "resolved"
	DiscrepancyUnresolved DiscrepancyStatus = "unresolved"
	DiscrepancyAny        DiscrepancyStatus = "all"
)

// Why a discrepancy waits for a decision although its policy would act: the values of Details.Reason.
const (
	GuardEmptySource   = "empty_source"
	GuardMaxAutoDelete = "max_auto_delete"
	GuardSimilarUID    = "similar_uid"
	GuardLapsed        = "acceptance_lapsed"
	GuardUnread        = "unread"
	GuardPartial       = "partly_compared"
)

// Why a root is held, when no guard says more.
const (
	HoldAccepted  = "accepted"
	HoldUndecided = "undecided"
	HoldMoved     = "moved"
	HoldUnaudited = "unaudited"   // missing is manual, and the target is not known to have the object
	HoldParent    = "parent_held" // it refers to an object that the target lacks, and that is held
)

// Discrepancy is one fault, however often it is seen.
type Discrepancy struct {
	ID          string            `json:"id"`
	RunID       string            `json:"run_id"`
	PartitionID string            `json:"partition_id" example:"documents/company_1/store_001/2026-09-15"`
	Entity      string            `json:"entity" example:"Document_Order"`
	Kind        Kind              `json:"kind" enum:"missing,extra,version_mismatch,body_mismatch,ref_broken,duplicate,partition_mismatch,report_error"`
	SourceUID   *string           `json:"source_uid"`
	Details     Details           `json:"details"`
	Status      DiscrepancyStatus `json:"status" enum:"open,accepted,resolved"`
	CreatedAt   time.Time         `json:"created_at"`
	Action      Action            `json:"action" enum:"none,actualize,repair,delete,decide"`
	TimesSeen   int64             `json:"times_seen"`
	Label       *string           `json:"label"`
	Decision    *Decision         `json:"decision"`

	Columns []string `json:"columns,omitempty" doc:"The columns in which the two copies differ, if the target said."`

	Refused *LastDelivery `json:"refused,omitzero" doc:"The write is due, but its last delivery did not arrive. In lists, only with include=refused."`

	// Diff is nil until both bodies have come, and in lists that do not ask for it.
	Diff []FieldDiff `json:"diff,omitzero"`
}

// DiscrepancyDetail is one discrepancy with all that is known of it.
type DiscrepancyDetail struct {
	Discrepancy
	LinkKey
	History      []Event       `json:"history" doc:"Oldest first: the opening, and the latest 100 events after it."`
	LastDelivery *LastDelivery `json:"last_delivery"`
}

// Details is what is known of a fault beyond its kind.
type Details struct {
	Replaced bool `json:"replaced,omitzero" doc:"For a partition_mismatch: it was resolved by the lists of its own audit, not by a repair."`

	Source      *Copy      `json:"source,omitempty"`
	Target      *Copy      `json:"target,omitempty"`
	Depth       int        `json:"depth,omitzero"`
	RequestedBy string     `json:"requested_by,omitempty"`
	Side        Side       `json:"side,omitempty" enum:"source,target"`
	Ref         *ObjectKey `json:"ref,omitempty"`
	MovedFrom   string     `json:"moved_from,omitempty"`
	MovedTo     string     `json:"moved_to,omitempty"`
	Reason      string     `json:"reason,omitempty" enum:"empty_source,max_auto_delete,similar_uid,acceptance_lapsed,unread,partly_compared"`
	Message     string     `json:"message,omitempty"`
	Unread      bool       `json:"unread,omitzero" doc:"The latest comparison's filter left the object out."`
}

// Copy is what a side's list said of an object.
type Copy struct {
	Version  *string `json:"version"`
	BodyHash *string `json:"body_hash"`
}

// FieldDiff is one place where two bodies differ. A side that lacks the place is left out; one that holds null is null.
type FieldDiff struct {
	Path   string         `json:"path" example:"/total" doc:"A JSON Pointer."`
	Source jsontext.Value `json:"source,omitzero"`
	Target jsontext.Value `json:"target,omitzero"`
}

// Event is one step in a discrepancy's life.
type Event struct {
	At      time.Time `json:"at"`
	Event   string    `json:"event" enum:"opened,changed,resolved,reopened,approve,accept,reset,lapsed,forgotten"`
	RunID   string    `json:"run_id,omitempty"`
	By      string    `json:"by,omitempty"`
	Comment string    `json:"comment,omitempty"`
	Cause   []string  `json:"cause,omitempty" doc:"On resolved: the rules that are new since the fault was last seen."`
}

// DiscrepancyFilter picks discrepancies, for a list or for a decision.
type DiscrepancyFilter struct {
	Status      DiscrepancyStatus `json:"status,omitempty" query:"status" enum:"open,accepted,resolved,unresolved,all" doc:"open by default."`
	Kind        Kind              `json:"kind,omitempty" query:"kind"`
	Action      Action            `json:"action,omitempty" query:"action"`
	PartitionID string            `json:"partition_id,omitempty" query:"partition_id"`
	Prefix      string            `json:"prefix,omitempty" query:"prefix"`
	Path        string            `json:"path,omitempty" query:"path" doc:"A pattern whose * matches any text."`
	PathSearch  string            `json:"path_search,omitempty" query:"path_search" doc:"Part of a partition_id, in any letter case; * matches any text."`
	Entity      string            `json:"entity,omitempty" query:"entity"`
	Column      string            `json:"column,omitempty" query:"column" doc:"One of the columns that differ."`
	SourceUID   Text              `json:"source_uid,omitempty" query:"source_uid"`
	RunID       string            `json:"run_id,omitempty" query:"run_id"`
	Search      string            `json:"search,omitempty" query:"search" doc:"Part of a uid or a label, or whole segments of a partition_id, in any letter case; * matches any text."`

	SkipReplaced bool `json:"skip_replaced,omitzero" query:"skip_replaced" doc:"Leave out each partition_mismatch that the lists of its own audit replaced."`
}

// DiscrepancyQuery asks for a page of a link's discrepancies, oldest first.
type DiscrepancyQuery struct {
	LinkKey
	Paging
	DiscrepancyFilter
	Include string `query:"include" enum:"diff,refused"`
}

// ChangeQuery asks for the discrepancies that changed after a cursor.
type ChangeQuery struct {
	LinkKey
	Paging
}

// BodyRequest asks both sides for their copies of some discrepancies' objects.
type BodyRequest struct {
	IDs []string `json:"ids" maxItems:"10000"`
}
