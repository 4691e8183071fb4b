package sqlbase

import (
	"context"
	"database/sql/driver"
	"fmt"
	"io"
	"slices"
)

// Show is Texts for a query about the server or its catalog. It is not prepared, which spares a round trip.
func (s *Session) Show(ctx context.Context, query string) ([][]string, error) {
	_, rows, err := s.show(ctx, query)
	return rows, err
}

// TextColumn returns one column of what Show would, by its name. It serves SHOW, whose columns cannot be chosen.
func (s *Session) TextColumn(ctx context.Context, query, name string) ([]string, error) {
	names, rows, err := s.show(ctx, query)
	if err != nil {
		return nil, err
	}
	column := slices.Index(names, name)
	if column < 0 {
		return nil, fmt.Errorf("%s returned no column %s", query, name)
	}
	var texts []string
	for _, r := range rows {
		texts = append(texts, r[column])
	}
	return texts, nil
}

func (s *Session) show(ctx context.Context, query string) (names []string, rows [][]string, err error) {
	result, err := s.conn.(driver.QueryerContext).QueryContext(ctx, query, nil)
	if err != nil {
		return nil, nil, err
	}
	defer result.Close()
	names = result.Columns()
	values := make([]driver.Value, len(names))
	for {
		err := result.Next(values)
		if err == io.EOF { //nolint:errorlint // a wrapped EOF would be a lost connection, not the end
			return names, rows, nil
		}
		if err != nil {
			return nil, nil, err
		}
		rows = append(rows, spellAll(values))
	}
}

func spellAll(values []driver.Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = Spell(v)
	}
	return texts
}
