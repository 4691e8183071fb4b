package limit

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// snapshot paces and watches each read.
type snapshot struct {
	connector.Snapshot
	db *database
}

func reading(view *connector.View) string { return "reads " + view.Table.Entity() }

// scan runs a read that gives its rows to sinks, which never block.
func (db *database) scan(ctx context.Context, view *connector.View, sinks []func(*row.Builder) error, read func(context.Context, []func(*row.Builder) error) error) error {
	return db.watcher.run(ctx, reading(view), func(ctx context.Context, c *call) error {
		paced := make([]func(*row.Builder) error, len(sinks))
		for i, sink := range sinks {
			paced[i] = func(b *row.Builder) error {
				if err := db.takeRow(ctx, c); err != nil {
					return err
				}
				return sink(b)
			}
		}
		return read(ctx, paced)
	})
}

// stream runs a read that gives its rows to yield, which may wait for the broker.
func (db *database) stream(ctx context.Context, view *connector.View, yield func(connector.Row) error, read func(context.Context, func(connector.Row) error) error) error {
	return db.watcher.run(ctx, reading(view), func(ctx context.Context, c *call) error {
		return read(ctx, func(r connector.Row) error {
			if err := db.takeRow(ctx, c); err != nil {
				return err
			}
			c.paused.Add(1)
			defer c.paused.Add(-1)
			return yield(r)
		})
	})
}

func (db *database) takeRow(ctx context.Context, c *call) error {
	c.hear()
	if !db.pacer.count() {
		return nil
	}
	c.paused.Add(1)
	defer c.paused.Add(-1)
	return db.pacer.wait(ctx, db.pacer.step)
}

func (s snapshot) Position(ctx context.Context) (string, error) {
	return watched(ctx, s.db.watcher, "asks for its position in the log", s.Snapshot.Position)
}

func (s snapshot) Scan(ctx context.Context, view *connector.View, filter connector.Filter, sinks []func(*row.Builder) error) error {
	return s.db.scan(ctx, view, sinks, func(ctx context.Context, sinks []func(*row.Builder) error) error {
		return s.Snapshot.Scan(ctx, view, filter, sinks)
	})
}

func (s snapshot) Stream(ctx context.Context, view *connector.View, filter connector.Filter, yield func(connector.Row) error) error {
	return s.db.stream(ctx, view, yield, func(ctx context.Context, yield func(connector.Row) error) error {
		return s.Snapshot.Stream(ctx, view, filter, yield)
	})
}

func (s snapshot) Fetch(ctx context.Context, view *connector.View, keys [][]row.Value, yield func(connector.Row) error) error {
	return s.db.stream(ctx, view, yield, func(ctx context.Context, yield func(connector.Row) error) error {
		return s.Snapshot.Fetch(ctx, view, keys, yield)
	})
}

func (s snapshot) Dangling(ctx context.Context, view *connector.View, ref int, yield func(connector.Row) error) error {
	return s.db.stream(ctx, view, yield, func(ctx context.Context, yield func(connector.Row) error) error {
		return s.Snapshot.Dangling(ctx, view, ref, yield)
	})
}

func (s snapshot) Pager() connector.Pager {
	inner := s.Snapshot.Pager()
	if inner == nil {
		return nil
	}
	return pager{Pager: inner, db: s.db}
}

func (s snapshot) ChunkHasher() connector.ChunkHasher {
	inner := s.Snapshot.ChunkHasher()
	if inner == nil {
		return nil
	}
	return chunkHasher{ChunkHasher: inner, db: s.db}
}

type pager struct {
	connector.Pager
	db *database
}

func (p pager) Newest(ctx context.Context, view *connector.View, cursor int) ([]row.Value, error) {
	return watched(ctx, p.db.watcher, reading(view), func(ctx context.Context) ([]row.Value, error) {
		return p.Pager.Newest(ctx, view, cursor)
	})
}

func (p pager) Page(ctx context.Context, view *connector.View, page connector.Page, yield func(connector.Row) error) error {
	return p.db.stream(ctx, view, yield, func(ctx context.Context, yield func(connector.Row) error) error {
		return p.Pager.Page(ctx, view, page, yield)
	})
}

// chunkHasher cannot pace the server's hashing, of which no row comes out. A paced side does not use it.
type chunkHasher struct {
	connector.ChunkHasher
	db *database
}

func (h chunkHasher) Describe(ctx context.Context, view *connector.View) (connector.Hashing, error) {
	return watched(ctx, h.db.watcher, reading(view), func(ctx context.Context) (connector.Hashing, error) {
		return h.ChunkHasher.Describe(ctx, view)
	})
}

func (h chunkHasher) Bounds(ctx context.Context, view *connector.View, rangeRows, most int) ([]string, error) {
	return watched(ctx, h.db.watcher, reading(view), func(ctx context.Context) ([]string, error) {
		return h.ChunkHasher.Bounds(ctx, view, rangeRows, most)
	})
}

func (h chunkHasher) Hash(ctx context.Context, view *connector.View, chunks *connector.Chunks, jobs int) ([]connector.ChunkHash, error) {
	return watched(ctx, h.db.watcher, "has it hash "+view.Table.Entity(), func(ctx context.Context) ([]connector.ChunkHash, error) {
		return h.ChunkHasher.Hash(ctx, view, chunks, jobs)
	})
}

func (h chunkHasher) Scan(ctx context.Context, view *connector.View, chunks *connector.Chunks, sinks []func(*row.Builder) error) error {
	return h.db.scan(ctx, view, sinks, func(ctx context.Context, sinks []func(*row.Builder) error) error {
		return h.ChunkHasher.Scan(ctx, view, chunks, sinks)
	})
}
