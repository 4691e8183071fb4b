package links

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/broker/links/internal/db"
)

// EntityIDs maps each name to its id, creating those that are new. Names may repeat.
func EntityIDs(ctx context.Context, tx Querier, linkID int64, names []string) (map[string]int32, error) {
	ids, err := findEntityIDs(ctx, tx, linkID, names)
	if err != nil {
		return nil, err
	}
	fresh := slices.DeleteFunc(distinct(names), func(name string) bool { return ids[name] != 0 })
	if len(fresh) == 0 {
		return ids, nil
	}
	if err := db.New(tx).InsertEntities(ctx, db.InsertEntitiesParams{LinkID: linkID, Names: fresh}); err != nil {
		return nil, fmt.Errorf("create entities: %w", err)
	}
	return findEntityIDs(ctx, tx, linkID, names)
}

// findEntityIDs maps each known name to its id, and leaves the others out. No entity has the id 0.
func findEntityIDs(ctx context.Context, tx Querier, linkID int64, names []string) (map[string]int32, error) {
	ids := map[string]int32{}
	if len(names) == 0 {
		return ids, nil
	}
	rows, err := db.New(tx).FindEntities(ctx, db.FindEntitiesParams{LinkID: linkID, Names: distinct(names)})
	if err != nil {
		return nil, fmt.Errorf("find entities: %w", err)
	}
	for _, row := range rows {
		ids[row.Name] = row.ID
	}
	return ids, nil
}

// EntityNames maps the id of each entity of the link to its name.
func EntityNames(ctx context.Context, tx Querier, linkID int64) (map[int32]string, error) {
	rows, err := db.New(tx).ListEntities(ctx, linkID)
	if err != nil {
		return nil, fmt.Errorf("list entities: %w", err)
	}
	names := make(map[int32]string, len(rows))
	for _, row := range rows {
		names[row.ID] = row.Name
	}
	return names, nil
}

// distinct drops runs before it sorts: a caller may pass the entity of each of a million objects.
func distinct(names []string) []string {
	var runs []string
	for i, name := range names {
		if i == 0 || name != names[i-1] {
			runs = append(runs, name)
		}
	}
	slices.Sort(runs)
	return slices.Compact(runs)
}
