package agent

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/spool"
	"sverka/internal/connector"
	"sverka/internal/pairing"
)

// splitRows is the size from which a table is read in ranges, by all jobs at once.
const splitRows = 100_000

// survey is one side's part in one audit: what it read, and what the broker already knew.
type survey struct {
	*side
	audit

	file   *spool.File
	tables map[string]*tableScan
}

// survey reads every table of the audit from one snapshot. A table that cannot be read keeps its error and stops nothing.
func (s *side) survey(ctx context.Context, a audit) (*survey, error) {
	file, err := spool.Create()
	if err != nil {
		return nil, err
	}
	v := &survey{side: s, audit: a, file: file, tables: map[string]*tableScan{}}
	for _, t := range a.Scope.tables(s.plan) {
		v.tables[t.Entity] = newTableScan(t, file.NewTable(), a.Scope[t.Entity])
	}

	var known map[string][]string
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		known, err = v.knownPartitions(groupCtx)
		return err
	})
	group.Go(func() error {
		return s.inSnapshot(groupCtx, func(snapshot connector.Snapshot) error { return v.scan(groupCtx, snapshot) })
	})
	if err := group.Wait(); err != nil {
		file.Close()
		return nil, err
	}
	for entity, scan := range v.tables {
		scan.expect(known[entity])
	}
	return v, nil
}

func (v *survey) close() { v.file.Close() }

func (s scope) tables(plan *pairing.Plan) []*pairing.Table {
	return slices.DeleteFunc(plan.Selected(), func(t *pairing.Table) bool {
		_, named := s[t.Entity]
		return len(s) > 0 && !named
	})
}

// knownPartitions lists what the broker has heard of before, so that a partition that has vanished is reported as empty.
func (v *survey) knownPartitions(ctx context.Context) (map[string][]string, error) {
	known := map[string][]string{}
	for page, err := range v.link.Partitions(ctx) {
		if err != nil {
			return nil, err
		}
		for _, p := range page {
			known[p.Entity] = append(known[p.Entity], p.PartitionID)
		}
	}
	return known, nil
}

func (v *survey) scan(ctx context.Context, snapshot connector.Snapshot) error {
	var large []*tableScan
	var small errgroup.Group
	small.SetLimit(v.Jobs)
	for _, scan := range v.tables {
		switch {
		case scan.err != nil:
		case scan.table.View(v.name).Table.Rows >= splitRows:
			large = append(large, scan)
		default:
			small.Go(func() error { return v.scanTable(ctx, snapshot, scan, 1) })
		}
	}
	if err := small.Wait(); err != nil {
		return err
	}
	for _, scan := range large {
		if err := v.scanTable(ctx, snapshot, scan, v.Jobs); err != nil {
			return err
		}
	}
	for _, scan := range v.tables {
		if scan.err == nil {
			v.blame(scan, scan.findDangling(ctx, v.side, snapshot))
		}
	}
	return context.Cause(ctx)
}

func (v *survey) scanTable(ctx context.Context, snapshot connector.Snapshot, scan *tableScan, jobs int) error {
	v.blame(scan, scan.read(ctx, v.side, snapshot, jobs))
	return context.Cause(ctx)
}

func (v *survey) blame(scan *tableScan, err error) {
	if err != nil {
		scan.err = fmt.Errorf("on the %s: %w", v.name, err)
	}
}

// errors says why each table that is paired could not be read.
func (v *survey) errors() map[string]string {
	failed := map[string]string{}
	for entity, scan := range v.tables {
		if scan.err != nil && scan.table.Err == nil {
			failed[entity] = scan.err.Error()
		}
	}
	return failed
}

// empty lists the tables that were read whole and have no row.
func (v *survey) empty() []string {
	var entities []string
	for entity, scan := range v.tables {
		if scan.err == nil && scan.only == nil && scan.count() == 0 {
			entities = append(entities, entity)
		}
	}
	return entities
}
