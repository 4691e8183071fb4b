package agent

import (
	"context"
	"fmt"
	"maps"

	"sverka/internal/row"
)

// maxCountAttempts is how often the very same counts must go unexplained before that is put down to a fault.
// A single row that comes and goes can look the same a few times by chance.
const maxCountAttempts = 5

// audit compares, and checks last that the counts of each table with no differences differ by exactly what was found.
//
// They do not when a recheck contradicts the scan. Either rows came or went in between, or lookups and scans disagree.
// Comparing again tells which: a busy table reads otherwise each time, and its unexplained rows count as in flight.
func (s *source) audit(ctx context.Context, within scope, fill bool) error {
	var repeated map[string]miscount
	for attempt := 1; ; attempt++ {
		if err := s.compare(ctx, within, fill); err != nil {
			return err
		}
		found := s.miscounts()
		if attempt > 1 {
			maps.DeleteFunc(found, func(entity string, m miscount) bool { return m != repeated[entity] })
		}
		repeated = found
		if len(repeated) == 0 || attempt == maxCountAttempts {
			break
		}
	}
	for entity, m := range repeated {
		s.errors[entity] = fmt.Sprintf("the source counts %s and the target %d, yet looking rows up by their keys finds no difference "+
			"to explain that; an index may be damaged, or a filter may not give the same rows each time", plural(m.sourceRows, "row"), m.targetRows)
	}
	return nil
}

// miscount is how a table looked to an audit whose findings do not explain its counts.
type miscount struct {
	sourceRows  int64
	targetRows  int64
	unexplained int64
	scanned     row.Hash
}

// miscounts finds the tables that would be called equal although their counts say otherwise.
func (s *source) miscounts() map[string]miscount {
	found := map[string]miscount{}
	if s.otherFed || s.Settle > 0 {
		return found // rows are expected to be in flight, and are reported as that
	}
	for _, t := range s.scope.tables(s.plan) {
		if s.scope[t.Entity] != nil {
			continue // some of its counts are from earlier audits
		}
		summary := s.summary[t.Entity]
		result := s.tableResult(t)
		if result.Error == "" && result.Differences() == 0 && result.InFlight > summary.InFlight {
			found[t.Entity] = miscount{summary.SourceCount, summary.TargetCount, summary.Unexplained, s.scanned[t.Entity]}
		}
	}
	return found
}

// sums returns the hash of all that was read of each table.
func (v *survey) sums() map[string]row.Hash {
	sums := make(map[string]row.Hash, len(v.tables))
	for entity, scan := range v.tables {
		var sum row.Sum
		for _, p := range scan.partitions {
			sum.Add(p.rows.Hash())
		}
		sums[entity] = sum.Hash()
	}
	return sums
}
