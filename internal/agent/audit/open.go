package audit

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// An audit with Request.OnlyOpen looks up the rows of the link's unresolved discrepancies in place of scanning.
// The source chooses the tables, and each side lists their rows for itself. Should the lists differ, the recheck clears
// the rows that only one side has read.

// maxOpenRows is the number of a table's open rows from which a scan is cheaper than looking them up.
const maxOpenRows = 200_000

// OpenTable says how a table in which something is unresolved is read.
type OpenTable struct {
	// Whole says that it is scanned, as its open rows cannot be told or are too many.
	Whole bool `json:"whole,omitzero"`

	// Witnesses has the uid of one row of the source in each partition that has extras. Both sides read those rows too.
	// Otherwise the broker would see no row of the source there, and guard the partition as emptied.
	Witnesses []string `json:"witnesses,omitempty"`
}

// openRows is what is unresolved in one table.
type openRows struct {
	uids       map[string]bool
	partitions map[string]bool
	hasExtras  map[string]bool // by partition

	// unlocated says that a partition differs, and nobody has found in which rows.
	unlocated bool
}

// ChooseOpen returns, by entity, the request's tables in which something is unresolved.
func ChooseOpen(ctx context.Context, source *side.Side, request Request) (map[string]OpenTable, error) {
	totals, err := source.Link.Summary(ctx)
	if err != nil {
		return nil, err
	}
	open := map[string]OpenTable{}
	for _, table := range request.Subset.Tables(source.Pairing) {
		total := totals[table.Entity]
		unresolved := protocol.Total(total.Open) + total.Accepted
		unjudged := protocol.Total(total.Partitions) - total.Partitions[protocol.StateMatch] - total.Partitions[protocol.StateMismatch]
		switch {
		case unresolved == 0 && unjudged == 0:
		case table.Err != nil || len(table.Source.Key) == 0 || unresolved > maxOpenRows || unjudged > 0:
			open[table.Entity] = OpenTable{Whole: true}
		default:
			open[table.Entity], err = chooseOpenOf(ctx, source, table)
			if err != nil {
				return nil, err
			}
		}
	}
	return open, nil
}

func chooseOpenOf(ctx context.Context, source *side.Side, table *pairing.Table) (OpenTable, error) {
	rows, err := listOpen(ctx, source, table)
	if err != nil {
		return OpenTable{}, err
	}
	open := OpenTable{Whole: rows.unlocated}
	if open.Whole || len(rows.hasExtras) == 0 {
		return open, nil
	}
	err = source.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		open.Witnesses = witnessesOf(ctx, snapshot, table, rows.hasExtras)
		return context.Cause(ctx)
	})
	return open, err
}

func listOpen(ctx context.Context, from *side.Side, table *pairing.Table) (*openRows, error) {
	open := &openRows{uids: map[string]bool{}, partitions: map[string]bool{}, hasExtras: map[string]bool{}}
	query := protocol.DiscrepancyQuery{
		Paging:            protocol.Paging{Limit: protocol.MaxLimit},
		DiscrepancyFilter: protocol.DiscrepancyFilter{Status: protocol.DiscrepancyUnresolved, Entity: table.Entity},
	}
	ofPartitions := map[string]bool{}
	for page, err := range from.Link.Discrepancies(ctx, query) {
		if err != nil {
			return nil, err
		}
		for _, d := range page {
			if d.SourceUID == nil {
				ofPartitions[d.PartitionID] = true
				continue
			}
			open.uids[*d.SourceUID] = true
			open.partitions[d.PartitionID] = true
			if d.Kind == protocol.KindExtra {
				open.hasExtras[d.PartitionID] = true
			}
		}
	}
	for id := range ofPartitions {
		open.unlocated = open.unlocated || !open.partitions[id]
	}
	return open, nil
}

// errAllWitnessed stops a read that has found a row in each partition.
var errAllWitnessed = errors.New("every partition has a witness")

func witnessesOf(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, lacking map[string]bool) []string {
	var uids []string
	var b row.Builder
	view := *table.Source
	view.Refs = nil
	filter := table.Filter(protocol.Source, slices.Collect(maps.Keys(lacking)))
	// A table that cannot be read goes without, and leaves the error to its lookup.
	_ = snapshot.Stream(ctx, &view, filter, func(r connector.Row) error {
		view.BuildNormal(&b, r.Values)
		if id := string(table.AppendPartition(nil, &b)); lacking[id] {
			delete(lacking, id)
			uids = append(uids, view.UID(r.Values))
		}
		if len(lacking) == 0 {
			return errAllWitnessed
		}
		return nil
	})
	return uids
}

// keepOnlyOpen drops the tables in which nothing is open, and narrows the others to their open rows.
func (s *sideScan) keepOnlyOpen(ctx context.Context) error {
	if !s.request.OnlyOpen {
		return nil
	}
	for entity, table := range s.tables {
		open, isOpen := s.request.Open[entity]
		if !isOpen {
			delete(s.tables, entity)
		}
		if !isOpen || open.Whole {
			continue
		}
		rows, err := listOpen(ctx, s.side, table.pair)
		if err != nil {
			return err
		}
		table.uids = slices.AppendSeq(append([]string{}, open.Witnesses...), maps.Keys(rows.uids))
		if len(table.pair.Partition) > 0 {
			table.only = rows.partitions
		}
	}
	return nil
}

// through returns the snapshot by which the table is scanned.
func (t *tableScan) through(snapshot connector.Snapshot) connector.Snapshot {
	if t.uids == nil {
		return snapshot
	}
	return someRows{Snapshot: snapshot, uids: t.uids}
}

// rowsRead returns how many rows were read of each table, where the broker's totals would also count unread partitions.
func (s *sideScan) rowsRead() map[string]int64 {
	if !s.request.OnlyOpen {
		return nil
	}
	rows := map[string]int64{}
	for entity, table := range s.tables {
		rows[entity] = table.count()
	}
	return rows
}

// noteOnlyOpen narrows the audit to what an audit of open rows has read.
func (a *Audit) noteOnlyOpen(scan *sideScan, reported Reported) {
	a.OnlyOpen = scan.request.OnlyOpen
	for entity, rows := range scan.rowsRead() {
		totals := a.Totals[entity]
		totals.SourceCount = rows
		totals.TargetCount = reported.Rows[entity]
		a.Totals[entity] = totals
	}
}

// someRows is a snapshot whose Scan gives only the rows in scope that have these uids.
type someRows struct {
	connector.Snapshot
	uids []string
}

func (s someRows) Scan(ctx context.Context, view *connector.View, _ connector.Filter, sinks []func(*row.Builder) error) error {
	var b row.Builder
	return connector.Lookup(ctx, s.Snapshot, view, s.uids, func(_ string, r connector.Row) error {
		if r.Outside {
			return nil
		}
		view.Build(&b, r.Values)
		return sinks[0](&b)
	})
}
