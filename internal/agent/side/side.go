// Package side is one end of a link, as every step of the agent needs it: the database, the broker, and the paired tables.
package side

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sverka/internal/client"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Side is the source or the target.
type Side struct {
	Name     protocol.Side
	DB       connector.Database
	Link     *client.Link
	Progress Progress

	// Jobs is how many tables, or ranges of a large one, are read at once.
	Jobs int

	HashIn HashIn

	// Paced says that the user has limited the rows that are read in a second.
	Paced bool

	// Paired sets the rest, once the halves have exchanged catalogs.

	// Pairing says which tables and columns stand for each other.
	Pairing    *pairing.Pairing
	Lag        *Lag
	tablesRead []*connector.Table

	// Sealer hides from the broker what one half tells the other of its rows.
	Sealer *Sealer
	Peer   Peer
}

// Paired returns a copy of the side that has this pairing.
func (s *Side) Paired(tables *pairing.Pairing, lag Lag) *Side {
	paired := *s
	paired.Pairing = tables
	paired.Lag = &lag
	paired.tablesRead = tables.TablesRead(s.Name)
	return &paired
}

// Progress hears how a run goes. It must be safe for concurrent use.
type Progress interface {
	// Step begins a piece of work on about so many rows, or an unknown number if 0.
	Step(text string, rows int64)
	Add(rows int64)
	Warn(text string)
}

// Table returns an entity's table. Unlike Pairing.Table, it returns nil for one that could not be paired.
func (s *Side) Table(entity string) *pairing.Table {
	table := s.Pairing.Table(entity)
	if table == nil || table.Err != nil {
		return nil
	}
	return table
}

// InSnapshot calls read with a fresh snapshot of the database, less the rows that are marked as deleted.
func (s *Side) InSnapshot(ctx context.Context, read func(connector.Snapshot) error) error {
	snapshot, err := s.DB.Snapshot(ctx, s.tablesRead...)
	if err != nil {
		return fmt.Errorf("read the %s: %w", s.Name, err)
	}
	defer snapshot.Close()
	return read(connector.HideDeleted(snapshot))
}

// Lookup yields the rows with these uids, by the rules of connector.Lookup.
func (s *Side) Lookup(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, uids []string, yield func(uid string, r connector.Row) error) error {
	if err := connector.Lookup(ctx, snapshot, table.View(s.Name), uids, yield); err != nil {
		return fmt.Errorf("look up rows of %s on the %s: %w", table.Entity, s.Name, err)
	}
	return nil
}

// LookupKeys is Lookup for rows of several tables. It passes over the keys of a table that is not paired.
func (s *Side) LookupKeys(ctx context.Context, snapshot connector.Snapshot, keys []protocol.ObjectKey, yield func(*pairing.Table, string, connector.Row) error) error {
	uids := map[string][]string{}
	for _, key := range keys {
		uids[key.Entity] = append(uids[key.Entity], string(key.UID))
	}
	for _, entity := range slices.Sorted(maps.Keys(uids)) {
		table := s.Table(entity)
		if table == nil {
			continue
		}
		err := s.Lookup(ctx, snapshot, table, uids[entity], func(uid string, r connector.Row) error {
			return yield(table, uid, r)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Key is the name by which the broker knows a row.
func Key(table *pairing.Table, uid string) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: table.Entity, UID: protocol.Text(uid)}
}
