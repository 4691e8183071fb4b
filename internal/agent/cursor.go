package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"sverka/internal/pairing"
	"sverka/internal/row"
)

// cursor is a table's checkpoint: the (cursor column, key…) of the last row that the target acknowledged.
type cursor struct {
	// Basis says what was being loaded. A cursor saved on another basis is of no use, and the load starts over.
	Basis  string   `json:"basis"`
	Values []string `json:"values"`
}

func cursorColumns(t *pairing.Table) []int { return append([]int{t.Cursor}, t.Source.Key...) }

func cursorName(t *pairing.Table) string { return "cursor:" + t.Entity }

func cursorBasis(t *pairing.Table) string {
	var names []string
	for _, column := range cursorColumns(t) {
		names = append(names, t.Source.Columns[column].Name)
	}
	into := t.Target.Table.Entity()
	for _, constant := range t.Target.Constants {
		into += fmt.Sprintf(" %s=%q", constant.Column, constant.Value.Text)
	}
	return strings.TrimSpace(fmt.Sprintf("(%s) into %s %s", strings.Join(names, ", "), into, t.Source.Where))
}

func (s *source) savedCursor(ctx context.Context, t *pairing.Table) ([]row.Value, error) {
	data, err := s.link.Checkpoint(ctx, cursorName(t))
	if err != nil || data == nil {
		return nil, err
	}
	var saved cursor
	if json.Unmarshal(data, &saved) != nil || saved.Basis != cursorBasis(t) || len(saved.Values) != len(cursorColumns(t)) {
		s.Progress.Warn(t.Entity + " is loaded from its beginning: the saved cursor was for other columns, another filter or another target")
		return nil, nil
	}
	values := make([]row.Value, len(saved.Values))
	for i, text := range saved.Values {
		values[i].Text = text
	}
	return values, nil
}

func (s *source) saveCursor(ctx context.Context, t *pairing.Table, values []row.Value) error {
	saved := cursor{Basis: cursorBasis(t)}
	for _, value := range values {
		if value.Null || !utf8.ValidString(value.Text) {
			return nil // JSON would change it, and the earlier cursor only costs a longer read
		}
		saved.Values = append(saved.Values, value.Text)
	}
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return s.link.PutCheckpoint(ctx, cursorName(t), data)
}
