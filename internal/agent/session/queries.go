package session

import (
	"context"
	"errors"
	"fmt"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// describeQueries finds the columns of a side's queries. One that the database refuses fails its own table alone.
func describeQueries(ctx context.Context, db connector.Database, cfg *config.Config, side protocol.Side) []connector.Table {
	var described []connector.Table
	for _, entry := range cfg.Tables {
		query := entry.Query
		if side == protocol.Target {
			query = entry.Target.Query
		}
		if query.Text == "" {
			continue
		}
		table := connector.Table{Name: entry.Name.Text, Kind: connector.KindQuery}
		var err error
		table.Columns, err = describe(ctx, db, query.Text)
		if err != nil {
			table.Unreadable = cfg.Errorf(query.Line, "the query cannot be read: %w", err).Error()
		}
		described = append(described, table)
	}
	return described
}

func describe(ctx context.Context, db connector.Database, query string) ([]connector.Column, error) {
	querier, speaksSQL := connector.As[connector.Querier](db)
	if !speaksSQL {
		return nil, errors.New("this side does not speak SQL")
	}
	columns, err := querier.Describe(ctx, query)
	seen := map[string]bool{}
	for _, column := range columns {
		if seen[column.Name] {
			return nil, fmt.Errorf("two of its columns are named %q; name each with AS", column.Name)
		}
		seen[column.Name] = true
	}
	return columns, err
}
