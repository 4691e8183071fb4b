package audit

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/chunk"
	"sverka/internal/agent/digest"
	"sverka/internal/agent/digest/spool"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// sideScan is what one side read for one audit.
type sideScan struct {
	side    *side.Side
	request Request
	file    *spool.File
	tables  map[string]*tableScan // by entity

	// remainders has, by entity, the tables that need not be read whole.
	remainders map[string]*digest.Remainder

	// known waits for the ids of the partitions that the broker had heard of, by entity.
	known func() (map[string][]string, error)

	began      time.Time
	noted      map[string]TableRead // by entity; see resume.go
	warnOfLoss sync.Once

	// settings are the link's, and are read only by a target that may fill its empty tables.
	settings protocol.Settings
}

// scanSide reads every table of the audit that is not kept. A table that cannot be read keeps its error and stops nothing.
func scanSide(ctx context.Context, from *side.Side, request Request) (*sideScan, error) {
	s := &sideScan{side: from, request: request, tables: map[string]*tableScan{}, noted: map[string]TableRead{}}
	s.began = time.Now().UTC().Truncate(time.Millisecond)
	var err error
	if request.Fill && from.Name == protocol.Target {
		s.settings, err = from.Link.Settings(ctx)
		if err != nil {
			return nil, err
		}
	}
	s.file, err = spool.Create()
	if err != nil {
		return nil, err
	}
	for _, table := range request.Subset.Tables(from.Pairing) {
		s.tables[table.Entity] = newTableScan(table, request.Subset[table.Entity])
	}
	for entity, read := range request.Kept {
		if table := s.tables[entity]; table != nil {
			table.kept = true
		}
		s.noted[entity] = read
	}

	if err := s.keepOnlyOpen(ctx); err != nil {
		s.close()
		return nil, err
	}

	var known map[string][]string
	group, groupCtx := errgroup.WithContext(ctx)
	s.known = sync.OnceValues(func() (map[string][]string, error) { return s.knownPartitions(groupCtx) })
	group.Go(func() (err error) {
		known, err = s.known()
		return err
	})
	group.Go(func() error { return s.comparingMeanwhile(groupCtx, s.readAll) })
	if err := group.Wait(); err != nil {
		s.close()
		return nil, err
	}
	for entity, table := range s.tables {
		if !table.kept {
			table.addEmptyPartitions(known[entity])
		}
	}
	return s, nil
}

func (s *sideScan) close() { s.file.Close() }

// knownPartitions lists what the broker has heard of before, so that a partition that has vanished is reported as empty.
func (s *sideScan) knownPartitions(ctx context.Context) (map[string][]string, error) {
	known := map[string][]string{}
	for page, err := range s.side.Link.Partitions(ctx) {
		if err != nil {
			return nil, err
		}
		for _, p := range page {
			known[p.Entity] = append(known[p.Entity], p.PartitionID)
		}
	}
	return known, nil
}

// hashInDatabase sets s.remainders, together with the other half.
func (s *sideScan) hashInDatabase(ctx context.Context, snapshot connector.Snapshot) (err error) {
	if s.request.OnlyOpen {
		return nil
	}
	part := chunk.Audit{Side: s.side, Snapshot: snapshot, RunID: s.request.RunID, HashIn: s.request.HashIn}
	for _, table := range s.request.Subset.Tables(s.side.Pairing) {
		if table.Err == nil && !s.tables[table.Entity].kept {
			part.Tables = append(part.Tables, table)
		}
	}
	if s.side.Name == protocol.Target {
		s.remainders, err = chunk.Follow(ctx, part, s.fillsIfEmpty)
		return err
	}
	result, err := chunk.Lead(ctx, part)
	s.remainders = result.Remainders
	if s.request.Number == 1 {
		for _, warning := range result.Warnings() {
			s.side.Progress.Warn(warning)
		}
	}
	return err
}

func (s *sideScan) tableError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("on the %s: %w", s.side.Name, err)
}

// errors says why each table that is paired could not be read.
func (s *sideScan) errors() map[string]string {
	failed := map[string]string{}
	for entity, table := range s.tables {
		if table.err != nil && table.pair.Err == nil {
			failed[entity] = table.err.Error()
		}
	}
	return failed
}

// emptyTables lists those that have no row, and are to be filled.
func (s *sideScan) emptyTables() []string {
	var entities []string
	for entity, table := range s.tables {
		if table.err == nil && table.count() == 0 && s.fillsIfEmpty(entity) {
			entities = append(entities, entity)
		}
	}
	return entities
}

// fillsIfEmpty reports, on the target, whether a table that has no row is to be filled.
// An empty table that something feeds may only be late, and inserts that wait for an operator need their discrepancies.
func (s *sideScan) fillsIfEmpty(entity string) bool {
	if !s.request.Fill || s.side.MayLag() {
		return false
	}
	table := s.tables[entity]
	policy := s.settings.PolicyUnder(protocol.Policy{Missing: s.request.Missing}, entity)
	return table.only == nil && table.mayBeFilled() && policy.Missing != protocol.MissingManual
}

// sums returns the hash of all that was read of each table.
func (s *sideScan) sums() map[string]row.Hash {
	sums := make(map[string]row.Hash, len(s.tables))
	for entity, table := range s.tables {
		var sum row.Sum
		for _, p := range table.partitions {
			sum.Add(p.fingerprint.Rows.Hash())
		}
		sums[entity] = sum.Hash()
	}
	return sums
}
