package audit

import (
	"fmt"

	"sverka/internal/protocol"
	"sverka/internal/row"
	"sverka/internal/words"
)

// maxCountAttempts is how often the very same counts must go unexplained before that is put down to a fault.
// A single row that comes and goes can look the same a few times by chance.
const maxCountAttempts = 5

// countCheck is the last check before "equal": a table's two counts must differ by exactly what was found.
//
// They do not when a recheck contradicts the scan. Either rows came or went in between, or lookups and scans disagree.
// Comparing again tells which: a busy table reads otherwise each time, and its unexplained rows count as in flight.
type countCheck struct {
	attempts int
	repeated map[string]miscount // by entity: those that every attempt has shown alike
}

// miscount is how a table looked to an audit whose findings do not explain its counts.
type miscount struct {
	sourceRows  int64
	targetRows  int64
	unexplained int64
	sourceSum   row.Hash
}

// after returns the check once one more comparison has shown these miscounts.
func (c countCheck) after(found map[string]miscount) countCheck {
	next := countCheck{attempts: c.attempts + 1, repeated: map[string]miscount{}}
	for entity, m := range found {
		if c.attempts == 0 || m == c.repeated[entity] {
			next.repeated[entity] = m
		}
	}
	return next
}

func (c countCheck) done() bool { return len(c.repeated) == 0 || c.attempts == maxCountAttempts }

func (c countCheck) errors() map[string]string {
	failed := map[string]string{}
	for entity, m := range c.repeated {
		failed[entity] = fmt.Sprintf("the source counts %s and the target %d, yet looking rows up by their keys finds no difference "+
			"to explain that; an index may be damaged, or a filter may not give the same rows each time", words.Count(m.sourceRows, "row"), m.targetRows)
	}
	return failed
}

// miscounts finds the tables that would be called equal although their counts say otherwise.
func (a *Audit) miscounts(policy protocol.Policy) map[string]miscount {
	found := map[string]miscount{}
	if a.Source.Lag.IsPossible() {
		return found // rows are expected to be in flight, and are reported as that
	}
	for _, table := range a.Tables() {
		if len(a.Subset[table.Entity]) > 0 {
			continue // some of its counts are from earlier audits
		}
		totals := a.Totals[table.Entity]
		verdict := a.Verdict(table, policy)
		if verdict.Error == "" && len(verdict.Open) == 0 && verdict.InFlight > totals.InFlight {
			found[table.Entity] = miscount{
				sourceRows:  totals.SourceCount,
				targetRows:  totals.TargetCount,
				unexplained: totals.Unexplained,
				sourceSum:   a.sourceSums[table.Entity],
			}
		}
	}
	return found
}
