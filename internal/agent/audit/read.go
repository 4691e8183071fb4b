package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/digest"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
)

const (
	// splitRows is the size from which a table is read in ranges, by all jobs at once.
	splitRows = 100_000

	// maxLosses is how many snapshots a standby may end under one table before that is given up.
	maxLosses = 3

	// lossPause lets the standby catch up. While it is behind, it ends a new snapshot at the first conflict.
	lossPause = time.Second
)

// readAll reads the tables from one snapshot or, on a standby that ends it, each from the first that lasts.
// Both sides go by the tables' names, so that they finish each at about the same time.
func (s *sideScan) readAll(ctx context.Context) error {
	var unread []*tableScan
	for _, entity := range slices.Sorted(maps.Keys(s.tables)) {
		if table := s.tables[entity]; table.err == nil && !table.kept {
			unread = append(unread, table)
		}
	}
	for first := true; ; first = false {
		r := &reading{scan: s}
		err := s.side.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
			r.snapshot = snapshot
			if first {
				if err := s.hashInDatabase(ctx, snapshot); err != nil {
					return err
				}
			}
			return r.read(ctx, unread)
		})
		unread = slices.DeleteFunc(unread, func(table *tableScan) bool { return !table.awaitsReading() })
		if err != nil || len(unread) == 0 {
			return err
		}
		if err := side.Sleep(ctx, lossPause); err != nil {
			return err
		}
	}
}

// mayReadAgain reports whether a table's error is that of a lost snapshot, and the table has a try left.
func (s *sideScan) mayReadAgain(table *tableScan, err error) bool {
	if !errors.Is(err, connector.ErrSnapshotLost) {
		return false
	}
	table.losses++
	if table.losses == maxLosses {
		return false
	}
	s.warnOfLoss.Do(func() {
		s.side.Progress.Warn(fmt.Sprintf("going on in a new snapshot of the %s: %v", s.side.Name, err))
	})
	return true
}

// reading is the work in one snapshot.
type reading struct {
	scan     *sideScan
	snapshot connector.Snapshot

	// lost says that the snapshot has ended. The tables that are left wait for the next.
	lost atomic.Bool
}

// read takes the small tables several at once, and then the large ones each with all jobs. It returns an error only
// when the whole audit is being stopped. Any other is a table's own.
func (r *reading) read(ctx context.Context, tables []*tableScan) error {
	from := r.scan.side
	var large, referring []*tableScan
	var small errgroup.Group
	small.SetLimit(from.Jobs)
	for _, table := range tables {
		switch {
		case table.pair.View(from.Name).Table.Rows >= splitRows:
			large = append(large, table)
		case slices.ContainsFunc(table.pair.Refs, func(ref pairing.Ref) bool { return ref.Configured }):
			referring = append(referring, table)
			small.Go(func() error { return r.attempt(ctx, table, func() error { return r.hash(ctx, table, 1) }) })
		default:
			small.Go(func() error { return r.readWhole(ctx, table, 1) })
		}
	}
	if err := small.Wait(); err != nil {
		return err
	}
	for _, table := range referring { // references are followed for one table at a time
		if err := r.attempt(ctx, table, func() error { return r.finish(ctx, table) }); err != nil {
			return err
		}
	}
	for _, table := range large {
		if err := r.readWhole(ctx, table, from.Jobs); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) readWhole(ctx context.Context, table *tableScan, jobs int) error {
	return r.attempt(ctx, table, func() error {
		if err := r.hash(ctx, table, jobs); err != nil {
			return err
		}
		return r.finish(ctx, table)
	})
}

// attempt does a step for a table that has not failed, while the snapshot lasts.
func (r *reading) attempt(ctx context.Context, table *tableScan, step func() error) error {
	if table.err != nil || r.lost.Load() || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err := step()
	if errors.Is(err, connector.ErrSnapshotLost) {
		r.lost.Store(true)
	}
	if err != nil && !r.scan.mayReadAgain(table, err) {
		table.err = r.scan.tableError(err)
	}
	return context.Cause(ctx)
}

// hash reads a table's rows, in place of what an earlier snapshot gave of them.
func (r *reading) hash(ctx context.Context, table *tableScan, jobs int) error {
	s := r.scan
	clear(table.partitions)
	digester, err := digest.Scan(ctx, table.through(r.snapshot), s.file, digest.ScanOptions{
		Side:       s.side.Name,
		Table:      table.pair,
		Partitions: table.only,
		Grids:      s.request.Grids[table.pair.Entity],
		Remainder:  s.remainders[table.pair.Entity],
		Jobs:       jobs,
		Progress:   s.side.Progress.Add,
	})
	if err != nil {
		return err
	}
	table.setDigester(digester)
	return table.findRepeatedKeys(ctx, s.side.Name)
}

// finish completes a table that has been hashed, and hands it over.
func (r *reading) finish(ctx context.Context, table *tableScan) error {
	if err := table.findBrokenRefs(ctx, r.scan.side, r.snapshot); err != nil {
		return err
	}
	table.ready.Store(true)
	return nil
}
