package protocol

import "time"

// PartitionState is where a partition's audit stands.
type PartitionState string

// The states of a partition.
const (
	StateWaiting    PartitionState = "waiting"
	StateNeedsItems PartitionState = "needs_items"
	StateOverdue    PartitionState = "overdue"
	StateMatch      PartitionState = "match"
	StateMismatch   PartitionState = "mismatch"
	StateError      PartitionState = "error"
)

// PartitionStates lists every state.
func PartitionStates() []PartitionState {
	return []PartitionState{StateMatch, StateMismatch, StateWaiting, StateNeedsItems, StateOverdue, StateError}
}

// Partition is the unit of comparison, with what is known of it and what is asked for it.
type Partition struct {
	PartitionID       string         `json:"partition_id" example:"documents/company_1/store_001/2026-09-15"`
	Entity            string         `json:"entity" example:"Document_Order"`
	State             PartitionState `json:"state" enum:"waiting,needs_items,overdue,match,mismatch,error"`
	WaitingFor        []Side         `json:"waiting_for"`
	RunID             *string        `json:"run_id"`
	Compared          []string       `json:"compared" doc:"Of count, uid_hash, version_hash and body_hash."`
	SourceCount       *int64         `json:"source_count"`
	TargetCount       *int64         `json:"target_count"`
	DiscrepanciesOpen int64          `json:"discrepancies_open"`
	ComparedAt        *time.Time     `json:"compared_at"`
	Tasks             []TaskRef      `json:"tasks"`
	InFlight          int64          `json:"in_flight" doc:"Objects that kept changing while they were rechecked."`
	Error             string         `json:"error,omitempty" doc:"In state error, what the side reported."`
}

// Partitions answers a call that touches many partitions: one for each report or answer, in their order.
type Partitions struct {
	Items []Partition `json:"items"`
}

// PartitionQuery filters the list of partitions.
type PartitionQuery struct {
	LinkKey
	Paging
	PartitionFilter
	State PartitionState `query:"state" enum:"waiting,needs_items,overdue,match,mismatch,error"`
	RunID string         `query:"run_id"`
}

// PartitionFilter picks partitions by their ids and entities.
type PartitionFilter struct {
	PartitionID string `query:"partition_id"`
	Prefix      string `query:"prefix"`
	Path        string `query:"path" doc:"A pattern whose * matches any text."`
	PathSearch  string `query:"path_search" doc:"Part of a partition_id, in any letter case; * matches any text."`
	Entity      string `query:"entity"`
}

// Scope picks a link's partitions by the start of their ids.
type Scope struct {
	LinkKey
	Prefix string `json:"prefix,omitempty" query:"prefix"`
}

// AuditRequest asks both sides to report again.
type AuditRequest struct {
	Scope
	PartitionID string `json:"partition_id,omitempty" doc:"Just this one, where prefix would take all that start alike."`
	Entity      string `json:"entity,omitempty"`
}

// AuditScope is what a request for an audit named. It covers partitions that the broker has not heard of yet.
type AuditScope struct {
	Prefix string `json:"prefix"`
	Entity string `json:"entity,omitempty"`
}

// Requested counts the partitions, or the discrepancies, that a request covers.
type Requested struct {
	Requested int64 `json:"requested"`
}

// Forgotten counts the partitions that were forgotten.
type Forgotten struct {
	Forgotten int64 `json:"forgotten"`
}

// Status says how well the two sides of a link agree.
type Status struct {
	TotalPartitions       int64                    `json:"total_partitions"`
	Partitions            map[PartitionState]int64 `json:"partitions"`
	DiscrepanciesOpen     int64                    `json:"discrepancies_open"`
	DiscrepanciesAccepted int64                    `json:"discrepancies_accepted"`
	ByKind                map[Kind]int64           `json:"by_kind"`
	ConsistencyRatio      *float64                 `json:"consistency_ratio"`
	Coverage              float64                  `json:"coverage"`
	Threshold             float64                  `json:"threshold"`
	Consistent            bool                     `json:"consistent"`
}

// Summary is a link's totals, entity by entity.
type Summary struct {
	Items []EntitySummary `json:"items"`
}

// EntitySummary is the totals of one entity. Its maps leave zeros out.
type EntitySummary struct {
	Entity      string                   `json:"entity"`
	Partitions  map[PartitionState]int64 `json:"partitions"`
	SourceCount int64                    `json:"source_count"`
	TargetCount int64                    `json:"target_count"`
	InFlight    int64                    `json:"in_flight"`
	Open        map[Kind]int64           `json:"open"`
	Actions     map[Action]int64         `json:"actions" doc:"Open discrepancies by action."`
	Accepted    int64                    `json:"accepted"`
	Unread      map[Kind]int64           `json:"unread,omitempty" doc:"Those of open whose objects the latest comparison's filter left out."`
	Marked      int64                    `json:"marked,omitzero" doc:"Those of target_count that are marked for deletion, and that the source lacks."`
	Unexplained int64                    `json:"unexplained,omitzero" doc:"source_count less target_count, less what the differences that were found account for. Objects that come or go between a report and its recheck cause it."`

	Columns       map[string]int64 `json:"columns,omitempty" doc:"Open discrepancies by each column in which their copies differ."`
	UnreadColumns map[string]int64 `json:"unread_columns,omitempty" doc:"Those of columns that are among unread."`
}
