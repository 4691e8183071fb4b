package protocol

import "time"

// Overview is a link at a glance. It is read from totals, so its cost does not grow with the link.
type Overview struct {
	Status
	Rows          *MatchingRows    `json:"rows" doc:"Null until something is compared, and while a partition differs in rows that are not named yet."`
	ByAction      map[Action]int64 `json:"by_action" doc:"Open discrepancies by action; decide is those that wait for an operator."`
	SourceHeardAt *time.Time       `json:"source_heard_at"`
	TargetHeardAt *time.Time       `json:"target_heard_at"`
	Trend         []TrendPoint     `json:"trend" doc:"Oldest first: where each of the latest audits left the link."`
}

// MatchingRows is how many rows are equal on both sides, as of each partition's latest comparison.
type MatchingRows struct {
	Compared int64   `json:"compared" doc:"The source's rows, and those that only the target has."`
	Matching int64   `json:"matching" doc:"An accepted difference does not match."`
	Ratio    float64 `json:"ratio" doc:"Matching over compared; 1 if there are no rows."`
}

// TrendPoint is a link's standing at one time.
type TrendPoint struct {
	At                time.Time `json:"at"`
	DiscrepanciesOpen int64     `json:"discrepancies_open"`
	ConsistencyRatio  float64   `json:"consistency_ratio"`
}

// TreeQuery asks for the next level of partition ids under a prefix, which is empty or ends in a slash.
type TreeQuery struct {
	Scope
	Paging
}

// Branch is the partitions whose ids share their next segment.
type Branch struct {
	Name       string                   `json:"name" example:"store_001"`
	Prefix     string                   `json:"prefix" doc:"Ends in a slash where the ids go on; else it is a whole partition_id."`
	Partitions map[PartitionState]int64 `json:"partitions"`
	Unresolved int64                    `json:"unresolved" doc:"Discrepancies, open or accepted."`
}

// PartitionDay is the partitions whose ids hold one date.
type PartitionDay struct {
	Date       string                   `json:"date" example:"2026-09-15"`
	Partitions map[PartitionState]int64 `json:"partitions"`
	Unresolved int64                    `json:"unresolved" doc:"Discrepancies, open or accepted."`
}

// PartitionDays is every date that the ids of some partitions hold, oldest first.
type PartitionDays struct {
	Items []PartitionDay `json:"items"`
}
