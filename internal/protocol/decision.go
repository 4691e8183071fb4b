package protocol

import "time"

// DecisionValue is an operator's word on a discrepancy.
type DecisionValue string

// The decisions.
const (
	Approve DecisionValue = "approve" // overwrite, delete or insert, so that the target matches the source
	Accept  DecisionValue = "accept"  // keep the target as it is
	Reset   DecisionValue = "reset"   // return to the policy
)

// Decision is the operator's word that is in force.
type Decision struct {
	Value   DecisionValue `json:"value" enum:"approve,accept"`
	By      string        `json:"by"`
	At      time.Time     `json:"at"`
	Comment *string       `json:"comment"`
}

// DecisionRequest names discrepancies by their ids, or by a link, a filter and what should match it.
type DecisionRequest struct {
	IDs []string `json:"ids,omitzero" maxItems:"10000"`
	LinkKey
	Filter          *DiscrepancyFilter `json:"filter,omitzero"`
	ExpectedCount   *int64             `json:"expected_count,omitempty" minimum:"0"`
	ExpectedVersion string             `json:"expected_version,omitempty" doc:"The version of a preview. If any of its discrepancies has changed since, or another has joined them, nothing is decided."`
	Decision        DecisionValue      `json:"decision" enum:"approve,accept,reset"`
	Comment         string             `json:"comment,omitempty"`
	SkipTooLate     bool               `json:"skip_too_late,omitzero" doc:"Decide the others when it is too late for some, and name those."`
}

// Decided counts the discrepancies that a decision was recorded on.
type Decided struct {
	Decided int64   `json:"decided"`
	TooLate TooLate `json:"too_late,omitzero" doc:"With skip_too_late: those that were left as they stood."`
}

// TooLate is the discrepancies whose write a decision can no longer stop.
type TooLate struct {
	Count int64     `json:"count"`
	First []LateRow `json:"first" doc:"At most 1,000. The outcomes of their packets tell the rest."`
}

// LateRow is one of them.
type LateRow struct {
	ID       string `json:"id"`
	Entity   string `json:"entity"`
	UID      Text   `json:"uid"`
	PacketID string `json:"packet_id"`
	Written  bool   `json:"written" doc:"The target has acknowledged the write. Otherwise it has taken it, and not answered yet."`
}

// Writes counts the rows of the target that repairs are due to write.
type Writes struct {
	Inserted    int64 `json:"inserted"`
	Overwritten int64 `json:"overwritten"`
	Deleted     int64 `json:"deleted"`
}

// Add counts n more rows with this action.
func (w *Writes) Add(action Action, n int64) {
	switch action {
	case ActionActualize:
		w.Inserted += n
	case ActionRepair:
		w.Overwritten += n
	case ActionDelete:
		w.Deleted += n
	}
}

// Writes reports whether a repair writes to the target for a discrepancy with this action.
func (a Action) Writes() bool { return a == ActionActualize || a == ActionRepair || a == ActionDelete }

// DecisionPreview says what a decision would set in motion, under the link's policies.
type DecisionPreview struct {
	Count   int64  `json:"count" doc:"The expected_count to send."`
	Version string `json:"version" doc:"The expected_version to send."`
	Writes
	TooLate TooLate `json:"too_late,omitzero"`
}
