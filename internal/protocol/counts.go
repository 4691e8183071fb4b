package protocol

// PartitionCountQuery asks how many partitions pass a filter.
type PartitionCountQuery struct {
	LinkKey
	PartitionFilter
}

// PartitionCounts answers a PartitionCountQuery.
type PartitionCounts struct {
	Partitions map[PartitionState]int64 `json:"partitions"`
	Requested  int64                    `json:"requested" doc:"How many of them wait for an audit that was asked for."`
}

// DiscrepancyCountQuery asks how many discrepancies pass a filter.
type DiscrepancyCountQuery struct {
	LinkKey
	DiscrepancyFilter
}

// DiscrepancyCounts answers a DiscrepancyCountQuery. Each map adds up to the same total.
type DiscrepancyCounts struct {
	ByKind   map[Kind]int64              `json:"by_kind"`
	ByAction map[Action]int64            `json:"by_action"`
	ByStatus map[DiscrepancyStatus]int64 `json:"by_status"`
}
