package mysql

import (
	"context"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

const (
	// tablesPerStatement bounds the tables that one statement locks.
	tablesPerStatement = 100

	// lockAttempts is how often a snapshot may lose a deadlock to a statement that renames several tables.
	lockAttempts = 4

	allowInvalidDates = "sql_mode = '" + sqlMode + ",ALLOW_INVALID_DATES'" // or a stored 30 February could not be looked up
)

// Snapshot implements connector.Database.
//
// It locks the tables' definitions first, and fixes its view of the rows after that. The other way round, a table that
// RENAME TABLE or EXCHANGE PARTITION swapped in meanwhile would be seen as it was before it was filled, with no error.
func (db *Database) Snapshot(ctx context.Context, tables ...*connector.Table) (connector.Snapshot, error) {
	for attempt := 1; ; attempt++ {
		s, err := db.connectWith(ctx, []string{allowInvalidDates})
		if err != nil {
			return nil, err
		}
		unreadable, err := beginSnapshot(ctx, s, tables)
		if err == nil {
			return sqlbase.NewSnapshot(newSnapshotEngine(&db.engine, tables), s, sqlbase.SnapshotHooks{
				Check:    func(table string) error { return unreadable[table] },
				Explain:  explainTimeout,
				ChunkSQL: chunkSQL{},
			}), nil
		}
		s.Close()
		if errorNumber(err) != errDeadlock || attempt == lockAttempts {
			return nil, err
		}
	}
}

// beginSnapshot returns why each table that it could not lock cannot be read.
func beginSnapshot(ctx context.Context, s *sqlbase.Session, tables []*connector.Table) (map[string]error, error) {
	if len(tables) == 0 {
		return nil, s.Run(ctx, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
	}
	if err := s.Run(ctx, "START TRANSACTION READ ONLY"); err != nil {
		return nil, err
	}
	unreadable := map[string]error{}
	// LIMIT 0 takes the lock and reads nothing. The first row that is read from InnoDB fixes the view.
	for _, limit := range []string{"0", "1"} {
		for chunk := range slices.Chunk(tables, tablesPerStatement) {
			if err := touch(ctx, s, chunk, limit, unreadable); err != nil {
				return nil, err
			}
		}
	}
	return unreadable, nil
}

// touch selects from the tables in one statement. If the server refuses that, it tries each alone to find the culprits.
func touch(ctx context.Context, s *sqlbase.Session, tables []*connector.Table, limit string, unreadable map[string]error) error {
	var selects []string
	for _, table := range tables {
		if unreadable[table.Name] == nil {
			selects = append(selects, "(SELECT 1 FROM "+dialect.From(table.Name, table.Query)+" LIMIT "+limit+")")
		}
	}
	if len(selects) == 0 {
		return nil
	}
	err := s.Run(ctx, strings.Join(selects, " UNION ALL "))
	if number := errorNumber(err); number == 0 || number == errDeadlock {
		return err
	}
	if len(tables) == 1 {
		unreadable[tables[0].Name] = err
		return nil
	}
	for alone := range slices.Chunk(tables, 1) {
		if err := touch(ctx, s, alone, limit, unreadable); err != nil {
			return err
		}
	}
	return nil
}
