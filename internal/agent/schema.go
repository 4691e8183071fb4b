package agent

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"sverka/internal/connector"
	"sverka/internal/pairing"
)

// maxSchemaAttempts bounds how often a run begins again because a schema has changed under it.
const maxSchemaAttempts = 3

// pairAgain reads both catalogs afresh and pairs them. It returns the entities that are no longer as the last audit read them.
func (s *source) pairAgain(ctx context.Context, within scope) ([]string, error) {
	if err := s.order(ctx, stepList, audit{RunID: s.runID}); err != nil {
		return nil, err
	}
	if err := s.readCatalog(ctx); err != nil {
		return nil, err
	}
	if err := s.awaitReply(ctx, func() bool { return s.reply.ListedAfter == s.runID }); err != nil {
		return nil, err
	}
	before := shapesOf(within.tables(s.plan))
	if err := s.pair(s.greet(s.session), s.reply.greeting); err != nil {
		return nil, err
	}
	after := shapesOf(within.tables(s.plan))

	var changed []string
	for _, entity := range slices.Sorted(maps.Keys(after)) {
		if old, known := before[entity]; !known || !reflect.DeepEqual(old, after[entity]) {
			changed = append(changed, entity)
		}
	}
	return changed, nil
}

// listAgain answers pairAgain.
func (t *target) listAgain(ctx context.Context, o order) error {
	if err := t.readCatalog(ctx); err != nil {
		return err
	}
	t.reply.greeting = t.greet(o.Session)
	t.reply.ListedAfter = o.Audit.RunID
	return t.publish(ctx, t.reply)
}

// shape is all of two schemas that a table's verdict rests on. A table that cannot be paired has the zero shape.
type shape struct {
	counterpart   string
	sourceColumns []connector.Column
	targetColumns []connector.Column
	key           []int
}

func shapesOf(tables []*pairing.Table) map[string]shape {
	shapes := make(map[string]shape, len(tables))
	for _, t := range tables {
		shapes[t.Entity] = shape{}
		if t.Err == nil {
			shapes[t.Entity] = shape{t.Target.Table.Entity(), t.Source.Table.Columns, t.Target.Table.Columns, t.Source.Key}
		}
	}
	return shapes
}
