package audit

import (
	"context"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

// failedSuffix marks the run under which a side reports a table that it scanned but could not read again.
// The broker takes only one report of a partition in a run, and a later run ends the earlier one's round.
const failedSuffix = "-failed"

// giveUp reports the table's error for the partitions of these tasks, in place of answering them. Nothing of them is
// then opened or resolved, and the other tables go on.
func (s *sideScan) giveUp(ctx context.Context, table *tableScan, tasks []protocol.Task) error {
	var reports []protocol.Report
	seen := map[string]bool{}
	for _, task := range tasks {
		if !seen[task.PartitionID] {
			seen[task.PartitionID] = true
			reports = append(reports, s.reportOf(table, task.PartitionID, s.request.RunID+failedSuffix))
		}
	}
	return s.side.Link.Report(ctx, reports)
}

// addLateErrors adds the tables that the target gave up on after it had told the source of its reports.
func (a *Audit) addLateErrors(ctx context.Context, link *client.Link) error {
	unexplained := false
	for _, table := range a.Tables() {
		failed := a.Totals[table.Entity].Partitions[protocol.StateError] > 0
		unexplained = unexplained || failed && table.Err == nil && a.Errors[table.Entity] == ""
	}
	if !unexplained {
		return nil
	}
	for page, err := range link.Partitions(ctx) {
		if err != nil {
			return err
		}
		for _, p := range page {
			if p.RunID != nil && *p.RunID == a.RunID+failedSuffix {
				a.Errors[p.Entity] = p.Error
			}
		}
	}
	return nil
}
