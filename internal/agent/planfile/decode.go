package planfile

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/agent/body"
	"sverka/internal/connector"
	"sverka/internal/row"
)

func decodeViews(lines [][]byte) ([]*connector.View, error) {
	stored := make([]storedView, len(lines))
	views := make([]*connector.View, len(lines))
	for i, line := range lines {
		var wrapper struct {
			View storedView `json:"view"`
		}
		// A setting that this release does not know could change which rows are meant.
		if err := json.Unmarshal(line, &wrapper, viewOptions, json.RejectUnknownMembers(true)); err != nil {
			return nil, fmt.Errorf("its table %d cannot be read: %w", i, err)
		}
		stored[i] = wrapper.View
		views[i] = &stored[i].Reading
		views[i].Table = &connector.Table{Schema: wrapper.View.Schema, Name: wrapper.View.Name}
		views[i].Refs = nil
		views[i].Marked = nil
	}
	for i, view := range views {
		sound := hasColumns(view, view.Key) && !slices.ContainsFunc(view.Columns, func(c connector.ViewColumn) bool { return !isWhole(c.As) })
		for _, ref := range stored[i].Refs {
			sound = sound && 0 <= ref.Parent && ref.Parent < len(views) && hasColumns(view, ref.Columns) && len(ref.Columns) == len(ref.ParentColumns)
			if sound {
				view.Refs = append(view.Refs, connector.Ref{Columns: ref.Columns, Parent: views[ref.Parent], ParentColumns: ref.ParentColumns})
			}
		}
		if mark := stored[i].Mark; mark != nil {
			sound = sound && mark.Rule.IsMark()
			view.SetMark(*mark)
		}
		if !sound {
			return nil, fmt.Errorf("its description of %s names a column, a type or a table that it lacks", view.Table.Entity())
		}
	}
	return views, nil
}

func hasColumns(view *connector.View, columns []int) bool {
	return !slices.ContainsFunc(columns, func(i int) bool { return i < 0 || i >= len(view.Columns) })
}

// isWhole reports whether a type names the types inside it, where it must.
func isWhole(t row.Type) bool {
	if (t.Kind == row.Array || t.Kind == row.Range) && len(t.Of) == 0 {
		return false
	}
	return !slices.ContainsFunc(t.Of, func(inner row.Type) bool { return !isWhole(inner) })
}

func decodeChange(line []byte, views []*connector.View) (Change, error) {
	var stored struct {
		Table   int              `json:"table"`
		UID     jsontext.Value   `json:"uid"`
		Old     []jsontext.Value `json:"old"`
		New     []jsontext.Value `json:"new"`
		Hash    string           `json:"hash"`
		Outside bool             `json:"outside"`
	}
	if err := json.Unmarshal(line, &stored, json.RejectUnknownMembers(true)); err != nil {
		return Change{}, err
	}
	if stored.Table < 0 || stored.Table >= len(views) {
		return Change{}, fmt.Errorf("the file has no table %d", stored.Table)
	}
	view := views[stored.Table]
	uid, uidErr := body.DecodeValue(stored.UID)
	old, oldErr := decodeValues(view, stored.Old)
	values, newErr := decodeValues(view, stored.New)
	if err := errors.Join(uidErr, oldErr, newErr); err != nil {
		return Change{}, err
	}
	change := Change{View: view, UID: uid.Text, Old: old, New: values, Outside: stored.Outside}
	if old == nil && values == nil {
		hash, err := hex.DecodeString(stored.Hash)
		if err != nil || len(hash) != len(change.OldHash) {
			return Change{}, errors.New("it has neither values nor a hash")
		}
		change.OldHash = row.Hash(hash)
	}
	if _, n, ok := row.ParseCopyUID(change.UID); len(view.Key) == 0 && (!ok || n < 1 || old != nil && values != nil) {
		return Change{}, fmt.Errorf("%s has no key, and this is no insert or delete of a copy", view.Table.Entity())
	}
	return change, nil
}

func decodeValues(view *connector.View, fields []jsontext.Value) ([]row.Value, error) {
	if fields == nil {
		return nil, nil
	}
	if len(fields) != len(view.Columns) {
		return nil, fmt.Errorf("it has %d values for the %d columns of %s", len(fields), len(view.Columns), view.Table.Entity())
	}
	values := make([]row.Value, len(fields))
	for i, field := range fields {
		var err error
		values[i], err = body.DecodeValue(field)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", view.Columns[i].Name, err)
		}
	}
	return values, nil
}
