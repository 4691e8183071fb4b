package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/agent/side"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

const (
	// fillSuffix marks the run under which the tables to be filled are reported: those that are empty on the target, which
	// a repair streams whole. Their lists are never given, and under a run of their own they do not keep the others' from settling.
	fillSuffix = "-fill"

	// reportedRows bounds the rows that one call's reports stand for. The broker may have a discrepancy to resolve for each.
	reportedRows = 100_000

	// maxRule keeps the name of a rule within what the broker takes.
	maxRule = 200
)

// report posts what has not been reported early, and returns how many partitions belong to the audit's own run.
func (s *sideScan) report(ctx context.Context, toFill []string) (int, error) {
	var due []*tableScan
	ofOwnRun := 0
	for entity, table := range s.tables {
		if table.kept || table.pair.Err != nil && s.side.Name == protocol.Target {
			continue // of a table that is not paired, the source's report ends the round
		}
		if !slices.Contains(toFill, entity) {
			ofOwnRun += len(table.partitions)
		}
		if !table.reportedEarly {
			due = append(due, table)
		}
	}
	return ofOwnRun, s.reportTables(ctx, due, toFill)
}

// reportTables posts the fingerprint of every partition of some tables.
func (s *sideScan) reportTables(ctx context.Context, tables []*tableScan, toFill []string) error {
	if err := s.noteRead(ctx, tables); err != nil {
		return err
	}
	slices.SortFunc(tables, func(a, b *tableScan) int { return cmp.Compare(a.pair.Entity, b.pair.Entity) })
	var reports []protocol.Report
	for _, table := range tables {
		runID := s.request.RunID
		if slices.Contains(toFill, table.pair.Entity) {
			runID += fillSuffix
		}
		for _, id := range slices.Sorted(maps.Keys(table.partitions)) {
			table.partitions[id].reported = true
			reports = append(reports, s.reportOf(table, id, runID))
		}
	}
	rowsOf := func(r protocol.Report) int { return int(*r.Count) }
	for _, call := range splitBySize(reports, rowsOf, reportedRows) {
		if err := s.side.Link.Report(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

func (s *sideScan) reportOf(table *tableScan, id, runID string) protocol.Report {
	report := protocol.Report{Side: s.side.Name, PartitionID: id, Entity: table.pair.Entity, RunID: runID, Count: new(int64)}
	if table.err != nil {
		report.Errors = []protocol.ReportError{{Message: side.Message(table.err.Error())}}
		return report
	}
	p := table.partitions[id]
	report.Count = &p.fingerprint.Count
	// The contract calls the sum of keys uid_hash, and the sum of rows body_hash.
	report.UIDHash = fmt.Sprintf("keys64:%016x", p.fingerprint.Keys)
	report.BodyHash = p.fingerprint.Rows.Hash().String()
	report.Errors = p.brokenRefs
	if table.pair.Version >= 0 {
		report.VersioningEnabled = true
		report.VersionHash = fmt.Sprintf("versions64:%016x", p.fingerprint.Versions)
	}
	report.Buckets = table.digester.Scheme()
	if p.repeatsKey {
		askForAllItems(&report)
	}
	report.Confirm = true         // we answer rechecks
	report.Live = s.side.MayLag() // rows may be in flight to us
	report.BareLists = schemaProvesKey(table.pair.View(s.side.Name))
	if where := table.pair.View(s.side.Name).Where; where != "" {
		report.Filter = fmt.Sprintf("%016x", xxhash.Sum64String(where))
	} else if table.uids != nil {
		report.Filter = "open"
	}
	if s.side.Name == protocol.Source {
		report.Rules = rulesOf(table.pair)
		report.KeyRules = asRuleNames(table.pair.KeyRules())
		report.RecheckLimit = recheckLimit(table.pair.Source)
		report.Keyless = len(table.pair.Source.Key) == 0
	}
	return report
}

// rulesOf names all that the comparison of a table overlooks. It is never nil, which would tell the broker nothing.
func rulesOf(table *pairing.Table) []string {
	inForce := table.InForce()
	rules := []string{}
	for _, column := range inForce.Ignored {
		rules = append(rules, "ignore "+column)
	}
	return asRuleNames(append(rules, inForce.Rules...))
}

// asRuleNames changes descriptions of rules into names that the broker takes.
func asRuleNames(rules []string) []string {
	for i, rule := range rules {
		rules[i] = protocol.Clip(protocol.Storable(rule), maxRule)
	}
	return rules
}
