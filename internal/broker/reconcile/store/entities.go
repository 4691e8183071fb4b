package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/internal/db"
)

// Entities is the names and ids of those of the link's entities that the call has met.
type Entities struct {
	tx    *Tx
	names map[int32]string
	ids   map[string]int32
}

func newEntities(tx *Tx) *Entities {
	return &Entities{tx: tx, names: map[int32]string{}, ids: map[string]int32{}}
}

// Values of Entities.Filter that are no entity's id.
const (
	anyEntity     = 0
	unknownEntity = -1
)

// Name returns the name of a loaded entity. Loading a partition loads its entity.
func (e *Entities) Name(id int32) string { return e.names[id] }

func (e *Entities) add(id int32, name string) {
	e.names[id] = name
	e.ids[name] = id
}

func (e *Entities) loadIDs(ctx context.Context, ids []int32) error {
	ids = distinctAbsent(ids, e.names)
	if len(ids) == 0 {
		return nil
	}
	rows, err := e.tx.queries.FindEntitiesByID(ctx, db.FindEntitiesByIDParams{LinkID: e.tx.Link.ID, Ids: ids})
	if err != nil {
		return fmt.Errorf("read entities: %w", err)
	}
	for _, row := range rows {
		e.add(row.ID, row.Name)
	}
	return nil
}

func (e *Entities) loadNames(ctx context.Context, names []string) error {
	names = distinctAbsent(names, e.ids)
	if len(names) == 0 {
		return nil
	}
	rows, err := e.tx.queries.FindEntitiesByName(ctx, db.FindEntitiesByNameParams{LinkID: e.tx.Link.ID, Names: names})
	if err != nil {
		return fmt.Errorf("read entities: %w", err)
	}
	for _, row := range rows {
		e.add(row.ID, row.Name)
	}
	return nil
}

// ensure loads the entities, and makes those that are new.
func (e *Entities) ensure(ctx context.Context, names []string) error {
	if err := e.loadNames(ctx, names); err != nil {
		return err
	}
	made, err := links.EntityIDs(ctx, e.tx.DB, e.tx.Link.ID, distinctAbsent(names, e.ids))
	for name, id := range made {
		e.add(id, name)
	}
	return err
}

// filter returns what queries take for an optional name: its id, anyEntity or unknownEntity.
func (e *Entities) filter(ctx context.Context, name string) (int32, error) {
	if name == "" {
		return anyEntity, nil
	}
	err := e.loadNames(ctx, []string{name})
	return cmp.Or(e.ids[name], unknownEntity), err
}

// distinctAbsent returns the keys that known lacks, sorted and each once.
func distinctAbsent[K cmp.Ordered, V any](keys []K, known map[K]V) []K {
	var absent []K
	for i, key := range keys {
		if i > 0 && key == keys[i-1] {
			continue
		}
		if _, ok := known[key]; !ok {
			absent = append(absent, key)
		}
	}
	slices.Sort(absent)
	return slices.Compact(absent)
}
