// Package connector is the one interface between the agent and a user's database. Each engine has a folder below it.
package connector

import (
	"context"
	"time"

	"sverka/internal/row"
)

// Database is an open source or target. It is safe for concurrent use, and its errors never hold a password.
type Database interface {
	// Capabilities depend on the engine alone, and never change.
	Capabilities() Capabilities

	// Catalog reads the tables as they are now.
	Catalog(ctx context.Context) (Catalog, error)

	// Snapshot begins a read-only, consistent view that sees everything committed before the call.
	// The caller names the tables that it may read, for an engine that must lock them first to keep that promise.
	Snapshot(ctx context.Context, tables ...*Table) (Snapshot, error)

	// Await blocks until this database has applied all that the source had committed at position, which came from
	// Snapshot.Position there. It returns false at once when nothing is known to feed this database from that source.
	Await(ctx context.Context, position string) (bool, error)

	// Writer takes the locks that keep out a second writer of the same rows (see Owner), and holds them until Close.
	// It needs Capabilities.Writing. A server or file that is read-only at present refuses here, saying why.
	Writer(ctx context.Context, options WriteOptions) (Writer, error)

	Close()
}

// Querier is a Database that speaks SQL, and so can read a Table of KindQuery.
type Querier interface {
	// Describe returns the columns of a SELECT. Like every read of the query, it runs in a read-only transaction.
	Describe(ctx context.Context, query string) ([]Column, error)
}

// Snapshot reads one consistent state. Scan may be called concurrently; the other methods may not.
// A row that cannot be seen or read is an error, never an absence.
type Snapshot interface {
	// Position is opaque, and at or past every commit that the snapshot sees. It is empty where the engine has none.
	Position(ctx context.Context) (string, error)

	// Scan gives each row's canonical form, in no order, allocating nothing a row. It may split the table among up to
	// len(sinks) goroutines, each of which calls its own sink alone. The builder is valid during the call only.
	Scan(ctx context.Context, view *View, filter Filter, sinks []func(*row.Builder) error) error

	// Stream gives each row, in no order, without holding the table in memory.
	Stream(ctx context.Context, view *View, filter Filter, yield func(Row) error) error

	// Fetch gives the rows of the view's scope that have these keys, each once. It never misses a row whose key
	// means the same, even if it must scan for that, but may give rows that only the engine's collation calls equal.
	// A key that the columns cannot hold matches nothing. Most callers want Lookup.
	Fetch(ctx context.Context, view *View, keys [][]row.Value, yield func(Row) error) error

	// Dangling gives the rows whose reference view.Refs[ref] is set and leads nowhere, or only to another's row.
	Dangling(ctx context.Context, view *View, ref int, yield func(Row) error) error

	// Pager reads this snapshot in pages. It is nil unless Capabilities.Paging is set.
	Pager() Pager

	// ChunkHasher has the server hash this snapshot's rows. It is nil where the engine cannot.
	ChunkHasher() ChunkHasher

	Close()
}

// Pager reads a table in the order of a cursor column and the key.
type Pager interface {
	// Newest returns the greatest (cursor, key…), or nil for an empty table. It refuses a NULL in the cursor by name.
	Newest(ctx context.Context, view *View, cursor int) ([]row.Value, error)

	// Page gives up to page.Limit rows, in the order of (cursor, key…).
	Page(ctx context.Context, view *View, page Page, yield func(Row) error) error

	// MissingIndex returns the CREATE INDEX statement that would serve Page, or "" if an index already does.
	MissingIndex(ctx context.Context, view *View, cursor int) (string, error)
}

// Page bounds one read of a Pager.
type Page struct {
	Cursor  int           // index into View.Columns
	After   []row.Value   // (cursor, key…), exclusive; nil starts at the beginning
	Overlap time.Duration // when positive, start instead at After's cursor less this, inclusive, whatever the key
	Until   []row.Value   // (cursor, key…), inclusive
	Limit   int
}

// Row is one row of a view. The receiver may keep it.
type Row struct {
	Values []row.Value // portable text, one for each of View.Columns

	// Parents has, for each of View.Refs, the key of the row referred to, or nil for no reference.
	// It is nil as a whole when the view has no Refs.
	Parents [][]row.Value

	// Stamp changes with every write to the row, even one that restores an old value. Only Fetch sets it, where it can.
	Stamp string

	// Outside says that the row fails the view's filter. Only Lookup gives such a row, and only if the key is unique.
	Outside bool

	// Marked says that the row has its Table.DeletionMark set. It is still a row, but a delete has nothing left to do.
	Marked bool
}
