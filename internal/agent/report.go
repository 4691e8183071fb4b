package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// bucketScheme names how keys fall into buckets and how a bucket is summed. The broker narrows only between equal schemes.
const bucketScheme = "xxh64-row128"

// fillSuffix marks the run under which the tables to be filled are reported. Its lists are never given, and under a
// run of its own it does not keep the other tables' run from settling.
const fillSuffix = "-fill"

// reportedRows bounds the rows that one call's reports stand for. The broker may have a discrepancy to resolve for each.
const reportedRows = 100_000

// report posts every partition, and answers how many belong to the audit's own run.
func (v *survey) report(ctx context.Context, toFill []string) (int, error) {
	var reports []protocol.Report
	own := 0
	for _, entity := range slices.Sorted(maps.Keys(v.tables)) {
		scan := v.tables[entity]
		if scan.table.Err != nil && v.name == protocol.Target {
			continue // the source's report of it ends the round
		}
		runID := v.RunID + fillSuffix
		if !slices.Contains(toFill, entity) {
			runID, own = v.RunID, own+len(scan.partitions)
		}
		for _, id := range slices.Sorted(maps.Keys(scan.partitions)) {
			reports = append(reports, v.reportOf(scan, id, runID))
		}
	}
	for _, some := range passes(reports, func(r protocol.Report) int { return int(*r.Count) }, reportedRows) {
		if err := v.link.Report(ctx, some); err != nil {
			return 0, err
		}
	}
	return own, nil
}

func (v *survey) reportOf(scan *tableScan, id, runID string) protocol.Report {
	p := scan.partition(id)
	p.reported = true
	report := protocol.Report{Side: v.name, PartitionID: id, Entity: scan.table.Entity, RunID: runID, Count: new(int64)}
	if scan.err != nil {
		report.Errors = []protocol.ReportError{{Message: storable(scan.err.Error())}}
		return report
	}
	report.Count, report.Errors = &p.count, p.dangling
	report.UIDHash, report.BodyHash = fmt.Sprintf("keys64:%016x", p.keys), p.rows.Hash().String()
	if scan.table.Version >= 0 {
		report.VersioningEnabled, report.VersionHash = true, fmt.Sprintf("versions64:%016x", p.versions)
	}
	report.Buckets, report.Confirm, report.Live = bucketScheme, true, v.live()
	if where := scan.table.View(v.name).Where; where != "" {
		report.Filter = fmt.Sprintf("%016x", xxhash.Sum64String(where))
	}
	if v.name == protocol.Source {
		report.Rules = rulesOf(scan.table)
		report.Keyless = len(scan.table.Source.Key) == 0
	}
	return report
}

// maxRule keeps the name of a rule within what the broker takes.
const maxRule = 200

// rulesOf names all that the comparison of a table overlooks. It is never nil, which would tell the broker nothing.
func rulesOf(t *pairing.Table) []string {
	rules := []string{}
	for _, column := range t.Source.Table.Columns {
		if !slices.ContainsFunc(t.Source.Columns, func(c connector.ViewColumn) bool { return c.Name == column.Name }) {
			rules = append(rules, protocol.Clip(protocol.Storable("ignore "+column.Name), maxRule))
		}
	}
	return rules
}

// live says that this side is a target whose rows may be in flight.
func (s *side) live() bool {
	return s.name == protocol.Target && (s.offer.Catalog.Fed || s.Settle > 0)
}

// maxMessage keeps a database's message, which may quote a whole row, within reason.
const maxMessage = 2000

// storable makes a database's message acceptable to the broker.
func storable(message string) string {
	return protocol.Clip(protocol.Storable(message), maxMessage)
}
