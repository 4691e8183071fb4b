// Package odata reads a 1C:Enterprise infobase through its standard OData interface. It only ever sends GET.
//
// That interface has no snapshots, so a read checks instead that no row could have slipped past it, and fails otherwise.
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
	document, err := d.service.get(ctx, "$metadata", nil)
	if err != nil {
		return connector.Catalog{}, fmt.Errorf("read $metadata: %w", err)
	}
	sets, err := parseMetadata(document)
	if err != nil {
		return connector.Catalog{}, err
	}
	d.schema.Store(&sets)
	catalog := connector.Catalog{Engine: "1c", Instance: connector.InstanceOf(d.service.root.String())}
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		catalog.Tables = append(catalog.Tables, sets[name].table)
	}
	return catalog, nil
}

// Snapshot reads each table as it is when asked for.
func (d *Database) Snapshot(ctx context.Context, _ ...*connector.Table) (connector.Snapshot, error) {
	if d.schema.Load() == nil {
		if _, err := d.Catalog(ctx); err != nil {
			return nil, err
		}
	}
	return &snapshot{service: d.service, schema: *d.schema.Load()}, nil
}

// Await returns false: nothing is known to feed an infobase.
func (*Database) Await(context.Context, string) (bool, error) { return false, nil }

// Capabilities leave out writing: 1C answers 200 to a write that it has cut short or ignored, and writing a document
// does not post it.
func (*Database) Capabilities() connector.Capabilities {
	return connector.Capabilities{
		WhyReadOnly: "Sverka only reads 1C, and has written nothing to it. Make 1C the source of a sync, or use `sverka audit`",
	}
}

// Writer always refuses.
func (d *Database) Writer(context.Context, connector.WriteOptions) (connector.Writer, error) {
	return nil, d.Capabilities().CheckRepair(connector.Permits{})
}

// Close drops the idle connections.
func (d *Database) Close() { d.service.http.CloseIdleConnections() }
