package load

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/agent/side"
	"sverka/internal/pairing"
	"sverka/internal/row"
)

// checkpoint is how the broker keeps a table's cursor: the (cursor column, key…) of the last row that the target acknowledged.
type checkpoint struct {
	// Basis says what was being loaded. A cursor saved on another basis is of no use, and the load starts over.
	Basis  string   `json:"basis"`
	Values []string `json:"values"`
}

func checkpointName(table *pairing.Table) string { return "cursor:" + table.Entity }

func cursorColumns(table *pairing.Table) []int {
	return append([]int{table.Cursor}, table.Source.Key...)
}

// cursorOf picks the cursor's values from a row.
func cursorOf(table *pairing.Table, values []row.Value) []row.Value {
	var cursor []row.Value
	for _, column := range cursorColumns(table) {
		cursor = append(cursor, values[column])
	}
	return cursor
}

// basisOf is stored, so its spelling must not change.
func basisOf(table *pairing.Table) string {
	var names []string
	for _, column := range cursorColumns(table) {
		names = append(names, table.Source.Columns[column].Name)
	}
	into := table.Target.Table.Entity()
	for _, constant := range table.Target.Constants {
		into += fmt.Sprintf(" %s=%q", constant.Column, constant.Value.Text)
	}
	return strings.TrimSpace(fmt.Sprintf("(%s) into %s %s", strings.Join(names, ", "), into, table.Source.Where))
}

// savedCursor returns nil if the load must begin at the table's beginning.
func savedCursor(ctx context.Context, source *side.Side, table *pairing.Table) ([]row.Value, error) {
	data, err := source.Link.Checkpoint(ctx, checkpointName(table))
	if err != nil || data == nil {
		return nil, err
	}
	var saved checkpoint
	err = json.Unmarshal(data, &saved)
	if err != nil || saved.Basis != basisOf(table) || len(saved.Values) != len(cursorColumns(table)) {
		source.Progress.Warn(table.Entity + " is loaded from its beginning: the saved cursor was for other columns, another filter or another target")
		return nil, nil
	}
	cursor := make([]row.Value, len(saved.Values))
	for i, text := range saved.Values {
		cursor[i].Text = text
	}
	return cursor, nil
}

func saveCursor(ctx context.Context, source *side.Side, table *pairing.Table, cursor []row.Value) error {
	saved := checkpoint{Basis: basisOf(table)}
	for _, value := range cursor {
		if value.Null || !utf8.ValidString(value.Text) {
			return nil // JSON would change it, and the earlier cursor only costs a longer read
		}
		saved.Values = append(saved.Values, value.Text)
	}
	data, err := json.Marshal(saved, jsonv1.DefaultOptionsV1())
	if err != nil {
		return err
	}
	return source.Link.PutCheckpoint(ctx, checkpointName(table), data)
}
