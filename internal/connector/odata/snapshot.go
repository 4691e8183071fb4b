package odata

import (
	"context"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// snapshot holds nothing open on the server.
type snapshot struct {
	service *service
	schema  schema
}

func (*snapshot) Position(context.Context) (string, error) { return "", nil }

func (*snapshot) Pager() connector.Pager { return nil }

// ChunkHasher implements connector.Snapshot.
func (*snapshot) ChunkHasher() connector.ChunkHasher { return nil }

func (*snapshot) Close() {}

// Scan reads in one stream, and so uses the first sink alone.
func (s *snapshot) Scan(ctx context.Context, view *connector.View, _ connector.Filter, sinks []func(*row.Builder) error) error {
	var b row.Builder
	return s.each(ctx, view, func(values []row.Value) error {
		view.Build(&b, values)
		return sinks[0](&b)
	})
}

func (s *snapshot) Stream(ctx context.Context, view *connector.View, _ connector.Filter, yield func(connector.Row) error) error {
	join, err := s.joiner(ctx).Join(view)
	if err != nil {
		return err
	}
	return s.eachObject(ctx, view, func(o object, values []row.Value) error {
		r := join.Row(values)
		r.Marked = o.isTrue(deletionMark)
		return yield(r)
	})
}

// Dangling reads both tables: 1C does not guard its references, and OData cannot join.
func (s *snapshot) Dangling(ctx context.Context, view *connector.View, ref int, yield func(connector.Row) error) error {
	join, err := s.joiner(ctx).Join(view)
	if err != nil {
		return err
	}
	dangles, err := s.joiner(ctx).Dangles(view.Refs[ref])
	if err != nil {
		return err
	}
	return s.each(ctx, view, func(values []row.Value) error {
		if dangles(values) {
			return yield(join.Row(values))
		}
		return nil
	})
}

func (s *snapshot) joiner(ctx context.Context) connector.Joiner {
	read := func(view *connector.View, yield func([]row.Value) error) error { return s.each(ctx, view, yield) }
	return connector.Joiner{Read: read, Unset: emptyRef}
}

// each gives the values of every row that meets the view's Where.
func (s *snapshot) each(ctx context.Context, view *connector.View, yield func([]row.Value) error) error {
	return s.eachObject(ctx, view, func(_ object, values []row.Value) error { return yield(values) })
}

func (s *snapshot) eachObject(ctx context.Context, view *connector.View, yield func(object, []row.Value) error) error {
	q, err := s.query(view)
	if err != nil {
		return err
	}
	return q.matching(ctx, view.Where, func(o object) error {
		values, err := q.values(o)
		if err != nil {
			return err
		}
		return yield(o, values)
	})
}

func columnsOf(view *connector.View) []connector.Column {
	columns := make([]connector.Column, len(view.Columns))
	for i, column := range view.Columns {
		columns[i] = column.Column
	}
	return columns
}
