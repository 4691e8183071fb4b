package pairing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/row"
)

// defaultCursor is the incremental loader's column where the config names none.
const defaultCursor = "updated_at"

// pairColumns makes the two views. It returns a mistake in the config; what the schemas lack goes to t.Err.
func (t *Table) pairColumns(from, to *connector.Table, cfg *config.Config, settings config.Table) error {
	columns := &configuredColumns{cfg: cfg, table: from, names: columnNames(from)}
	key := columns.key(settings.Key)
	t.KeyIsDeclared = len(settings.Key) > 0
	ignored := map[*connector.Column]bool{}
	for _, name := range settings.Ignore {
		column := columns.find(name)
		if column != nil && slices.Contains(key, column.Name) {
			return cfg.Errorf(name.Line, "%s is part of the key of %s, and cannot be ignored unless another is declared with key", column.Name, t.Entity)
		}
		ignored[column] = true
	}
	counterparts := columns.counterparts(to, settings.Target.Columns)
	if columns.err != nil {
		return columns.err
	}

	constants, err := constantsOf(to, cfg, settings.Target.Constants)
	if err != nil {
		return err
	}

	source := &connector.View{Table: from, Where: settings.Where}
	target := &connector.View{Table: to, Where: cmp.Or(settings.Target.Where, settings.Where), Constants: constants}
	var lacking []string
	for _, ours := range columns.names.items {
		switch theirs := counterparts[ours]; {
		case ignored[ours]:
		case ours.Surrogate && !slices.Contains(key, ours.Name) && (theirs == nil || theirs.Surrogate): // each server numbers its rows in its own way
		case theirs == nil:
			lacking = append(lacking, ours.Name)
		default:
			source.Columns = append(source.Columns, connector.ViewColumn{Column: *ours})
			target.Columns = append(target.Columns, connector.ViewColumn{Column: *theirs})
		}
	}
	switch {
	case len(lacking) > 0:
		t.Err = fmt.Errorf("the target's %s has no column %s; add it, or rename or ignore it in --config", to.Entity(), strings.Join(lacking, ", "))
	case len(source.Columns) == 0 && len(from.Columns) > 0:
		t.Err = errors.New("the config ignores all its columns")
	default:
		chooseKey(source, target, key)
		adoptTypes(source, target, columns, settings)
		t.Err = t.chooseTypes(source, target, columns, settings)
		if t.Err != nil {
			break
		}
		if owner := forgottenOwner(target, cfg); owner != "" {
			t.Err = fmt.Errorf("the target's %s has the column %s, which names the owner in other tables; give it target.constants too, or a target.where", to.Entity(), owner)
			break
		}
		t.Source = source
		t.Target = target
		t.configure(columns, settings)
	}
	return columns.err
}

func (t *Table) configure(columns *configuredColumns, settings config.Table) {
	t.Partition = columns.format(t.Source, settings.Partition)
	t.Label = columns.format(t.Source, settings.Label)
	t.Version = columns.index(t.Source, settings.Version)
	t.Cursor = columns.index(t.Source, settings.Cursor)
	if t.Cursor < 0 {
		t.Cursor = slices.IndexFunc(t.Source.Columns, func(c connector.ViewColumn) bool { return loose(c.Name) == loose(defaultCursor) })
	}
}

// indexes finds the named columns in a view. It answers nil unless all are there.
func indexes(view *connector.View, names []string) []int {
	var found []int
	for _, name := range names {
		at := slices.IndexFunc(view.Columns, func(c connector.ViewColumn) bool { return c.Name == name })
		if at < 0 {
			return nil
		}
		found = append(found, at)
	}
	return found
}

// configuredColumns finds the source's columns that the config names, and keeps the first mistake.
type configuredColumns struct {
	cfg   *config.Config
	table *connector.Table
	names *names[*connector.Column]
	err   error
}

func (c *configuredColumns) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *configuredColumns) find(name config.Name) *connector.Column {
	column, err := c.names.configured(c.cfg, name, c.table.Entity()+" has no column")
	c.fail(err)
	return column
}

// index answers -1 for no name at all, and after a mistake.
func (c *configuredColumns) index(view *connector.View, name config.Name) int {
	if name.Line == 0 {
		return -1
	}
	column := c.find(name)
	if column == nil {
		return -1
	}
	at := indexes(view, []string{column.Name})
	if at == nil {
		c.fail(c.cfg.Errorf(name.Line, "%s is needed here, so it cannot be ignored", column.Name))
		return -1
	}
	return at[0]
}

func (c *configuredColumns) counterparts(to *connector.Table, renames []config.Rename) map[*connector.Column]*connector.Column {
	theirs := columnNames(to)
	renamed := map[*connector.Column]*connector.Column{}
	taken := map[*connector.Column]bool{}
	for _, rename := range renames {
		column, err := theirs.configured(c.cfg, rename.Target, "the target's "+to.Entity()+" has no column")
		c.fail(err)
		if taken[column] {
			c.fail(c.cfg.Errorf(rename.Target.Line, "two columns are renamed to %s", rename.Target.Text))
		}
		renamed[c.find(rename.Source)] = column
		taken[column] = true
	}
	return match(c.names, theirs, renamed)
}

func (c *configuredColumns) format(view *connector.View, template config.Template) Format {
	var format Format
	for _, piece := range template {
		column := c.index(view, piece.Column)
		if piece.Period != "" && column >= 0 && !dated(&view.Columns[column]) {
			c.fail(c.cfg.Errorf(piece.Column.Line, "%s is not a date or a time, so it has no %s", piece.Column.Text, piece.Period))
		}
		format = append(format, formatPiece{literal: piece.Literal, column: column, period: piece.Period})
	}
	return format
}

// dated takes text too, in which SQLite keeps its dates.
func dated(column *connector.ViewColumn) bool {
	kind := column.As.Kind
	if column.Rule != nil {
		kind = column.Rule.CompareAs().Kind
	}
	return kind.IsMoment() || kind == row.Text
}
