package mysql

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

// describedAlone is how many tables a snapshot describes one by one, in five round trips each, before it describes
// all at once. A recheck often reads only one or two, and a whole catalog may be large.
const describedAlone = 3

// snapshotEngine is the engine of one snapshot.
type snapshotEngine struct {
	*engine

	// locked has the tables whose definitions cannot change while the snapshot lasts.
	locked map[string]bool

	described int
	all       map[string]*sqlbase.Table
}

func newSnapshotEngine(e *engine, locked []*connector.Table) *snapshotEngine {
	names := make(map[string]bool, len(locked))
	for _, table := range locked {
		names[table.Name] = table.Kind == ""
	}
	return &snapshotEngine{engine: e, locked: names}
}

func (e *snapshotEngine) Tables(ctx context.Context, s *sqlbase.Session, only string) ([]*sqlbase.Table, error) {
	e.described++
	if e.described <= describedAlone || !e.locked[only] {
		return e.engine.Tables(ctx, s, only)
	}
	if e.all == nil {
		tables, err := e.engine.Tables(ctx, s, "")
		if err != nil {
			return nil, err
		}
		e.all = make(map[string]*sqlbase.Table, len(tables))
		for _, table := range tables {
			e.all[table.Name] = table
		}
	}
	if e.all[only] == nil {
		return e.engine.Tables(ctx, s, only)
	}
	return []*sqlbase.Table{e.all[only]}, selectAllColumns(ctx, s, only)
}
