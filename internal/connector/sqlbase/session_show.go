package sqlbase

import (
	"context"
	"database/sql/driver"
	"fmt"
	"io"
	"slices"
)

// TextColumn returns one column of a small result, by its name. It serves SHOW, whose columns cannot be chosen.
func (s *Session) TextColumn(ctx context.Context, query, name string) ([]string, error) {
	rows, err := s.conn.(driver.QueryerContext).QueryContext(ctx, query, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	column := slices.Index(rows.Columns(), name)
	if column < 0 {
		return nil, fmt.Errorf("%s returned no column %s", query, name)
	}
	var texts []string
	values := make([]driver.Value, len(rows.Columns()))
	for {
		err := rows.Next(values)
		if err == io.EOF { //nolint:errorlint // a wrapped EOF would be a lost connection, not the end
			return texts, nil
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, Spell(values[column]))
	}
}
