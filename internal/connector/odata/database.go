// Package odata reads and writes a 1C:Enterprise infobase through its standard OData interface.
//
// That interface has no snapshots, so a read checks instead that no row could have slipped past it, and fails otherwise.
// It has no transactions either, and may do other than it is told, so a write goes an object at a time, between two reads:
//
//	writer.go  a batch, and the order of its objects
//	unit.go    from changes to objects
//	draft.go   what to send for one object, or why not; judge.go decides each row, and encode.go spells its values
//	write.go   the calls for one object, with posting; verify.go says what arrived
//	step.go    one call, its read-back, and a lost answer; edits.go journals it
//	trial.go   whether 1C keeps the key of a new object
package odata

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"sverka/internal/connector"
)

// Database is one infobase.
type Database struct {
	service *service
	schema  atomic.Pointer[schema] // as Catalog last read it
}

// Open checks the URL. The first call to the server comes with Catalog.
func Open(_ context.Context, url string) (*Database, error) {
	a, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	return &Database{service: newService(a)}, nil
}

// Catalog reads $metadata: each published set is a table, and so is each tabular section.
func (d *Database) Catalog(ctx context.Context) (connector.Catalog, error) {
	document, err := d.service.get(ctx, nil, "$metadata")
	if err != nil {
		return connector.Catalog{}, fmt.Errorf("read $metadata: %w", err)
	}
	sets, err := parseMetadata(document)
	if err != nil {
		return connector.Catalog{}, err
	}
	d.schema.Store(&sets)
	catalog := connector.Catalog{Engine: "1c", Instance: d.instance()}
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		catalog.Tables = append(catalog.Tables, sets[name].table)
	}
	return catalog, nil
}

func (d *Database) instance() string { return connector.InstanceOf(d.service.root.String()) }

// Snapshot reads each table as it is when asked for.
func (d *Database) Snapshot(ctx context.Context, _ ...*connector.Table) (connector.Snapshot, error) {
	return d.snapshot(ctx)
}

func (d *Database) snapshot(ctx context.Context) (*snapshot, error) {
	if d.schema.Load() == nil {
		if _, err := d.Catalog(ctx); err != nil {
			return nil, err
		}
	}
	return &snapshot{service: d.service, schema: *d.schema.Load()}, nil
}

// Await returns false: nothing is known to feed an infobase.
func (*Database) Await(context.Context, string) (bool, error) { return false, nil }

// Capabilities leave out atomic batches: each call to 1C is a transaction of its own.
func (*Database) Capabilities() connector.Capabilities {
	return connector.Capabilities{
		Writing:    true,
		Journaling: true,
		WhyReadOnly: "without --write-1c Sverka only reads 1C, and has written nothing to it. " +
			"Try that flag on a copy of the base first, or make 1C the source of a sync, or use `sverka audit`",
	}
}

// Close drops the idle connections.
func (d *Database) Close() { d.service.http.CloseIdleConnections() }
