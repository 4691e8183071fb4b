package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/runs/internal/db"
	"sverka/internal/protocol"
)

func saveTables(ctx context.Context, q *db.Queries, link links.Link, run protocol.Run) error {
	results := map[string][]byte{}
	caveats := map[string]protocol.Caveat{}
	for _, table := range run.Tables {
		if table.Unaudited {
			continue
		}
		table.Rows = nil
		encoded, err := json.Marshal(table)
		if err != nil {
			return err
		}
		results[table.Entity] = encoded
		caveats[table.Entity] = table.Caveat()
	}
	// In one order, so that two runs cannot deadlock.
	params := db.SaveTableResultsParams{LinkID: link.ID, RunID: run.ID, Entities: slices.Sorted(maps.Keys(results))}
	for _, entity := range params.Entities {
		params.Results = append(params.Results, results[entity])
		params.Caveats = append(params.Caveats, string(caveats[entity]))
	}
	return q.SaveTableResults(ctx, params)
}

// markWritten notes that what is known of the run's tables is out of date. Rows in doubt may be of any of them.
func markWritten(ctx context.Context, q *db.Queries, link links.Link, run protocol.Run) error {
	if run.DryRun {
		return nil
	}
	params := db.SetCaveatsParams{LinkID: link.ID, Caveat: string(protocol.CaveatWritten)}
	for _, table := range run.Tables {
		if table.Written.Total() > 0 || run.InDoubt > 0 {
			params.Entities = append(params.Entities, table.Entity)
		}
	}
	return q.SetCaveats(ctx, params)
}

func caveatsOf(ctx context.Context, q *db.Queries, link links.Link) (map[protocol.Caveat]int64, error) {
	rows, err := q.CountCaveats(ctx, link.ID)
	if err != nil {
		return nil, fmt.Errorf("count the tables with a caveat: %w", err)
	}
	caveats := map[protocol.Caveat]int64{}
	for _, row := range rows {
		caveats[protocol.Caveat(row.Caveat)] = row.Tables
	}
	return caveats, nil
}

// Tables returns, by entity, what the latest run that compared each table said of it.
func (s *Service) Tables(ctx context.Context, key protocol.LinkKey) (map[string]*protocol.TableRun, error) {
	return database.InSnapshot(ctx, s.pool, func(tx pgx.Tx) (map[string]*protocol.TableRun, error) {
		link, err := links.Find(ctx, tx, key)
		if err != nil {
			return nil, err
		}
		rows, err := db.New(tx).ListTableResults(ctx, link.ID)
		if err != nil {
			return nil, fmt.Errorf("list the results of tables: %w", err)
		}
		tables := make(map[string]*protocol.TableRun, len(rows))
		for _, row := range rows {
			table := &protocol.TableRun{ID: row.RunID, EndedAt: row.EndedAt.UTC(), WrittenSince: row.Caveat == string(protocol.CaveatWritten)}
			if err := json.Unmarshal(row.Result, &table.Result); err != nil {
				return nil, fmt.Errorf("read the result of %s: %w", row.Entity, err)
			}
			tables[row.Entity] = table
		}
		return tables, nil
	})
}

// ForgetTable drops a table from Tables. The runs that compared it keep it.
func (s *Service) ForgetTable(ctx context.Context, key protocol.LinkKey, entity string) error {
	link, err := links.Find(ctx, s.pool, key)
	if err != nil {
		return err
	}
	if err := db.New(s.pool).DeleteTableResult(ctx, db.DeleteTableResultParams{LinkID: link.ID, Entity: entity}); err != nil {
		return fmt.Errorf("forget the result of %s: %w", entity, err)
	}
	return nil
}
