// Package replay writes a plan file to its target, with no source and no broker: a reviewed plan, or a journal.
//
// It reads the file three times, a batch at a time: for its checksums, to check every row against the target, and to write.
package replay

import (
	"context"
	"fmt"
	"slices"

	"sverka/internal/agent/plan"
	"sverka/internal/agent/planfile"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
)

// Options say how to replay.
type Options struct {
	// SkipChanged writes the other rows when some have changed. Without it, nothing is written then.
	SkipChanged bool

	Progress side.Progress
}

// Result is what a replay found and did.
type Result struct {
	// Written counts the committed rows, by the target's name for their table. In a dry run it counts those that are due.
	Written map[string]plan.Counts

	// Already counts the rows that were as wanted.
	Already int64

	// InDoubt counts the rows of a commit that got no answer.
	InDoubt int64

	// Changed are the rows that are neither as expected nor as wanted.
	Changed []Trouble

	// Refused are the rows that the target would not take, and Altered those that a trigger changed on arrival.
	Refused []Trouble
	Altered []Trouble
}

// Trouble is a row, and what is the matter with it.
type Trouble struct {
	Entity  string `json:"entity"`
	UID     string `json:"uid"`
	Message string `json:"message"`
}

func troubleOf(c *planfile.Change, message string) Trouble {
	return Trouble{Entity: c.View.Table.Entity(), UID: c.UID, Message: message}
}

type replay struct {
	db      connector.Database
	writer  connector.Writer
	file    *planfile.File
	options Options
	result  *Result

	views []*connector.View         // those of the file's that fit the target's tables
	unfit map[*connector.View]error // why each of the others does not

	// postponed are the changes that were refused for the sake of rows which a later batch may bring or take away.
	postponed []pending
}

// Run checks every row of the file, and then writes. With no writer it only checks.
// The Result is never nil: after an error it still says what was written.
func Run(ctx context.Context, db connector.Database, writer connector.Writer, file *planfile.File, options Options) (*Result, error) {
	r := &replay{db: db, writer: writer, file: file, options: options, result: &Result{Written: map[string]plan.Counts{}}}
	if err := r.bind(ctx); err != nil {
		return r.result, err
	}
	options.Progress.Step("checking the rows", file.Rows())
	found, err := r.check(ctx)
	if err != nil {
		return r.result, err
	}
	r.result.Changed, err = r.changedRows(found)
	if err != nil {
		return r.result, err
	}
	if writer != nil && len(r.result.Changed) > 0 && !options.SkipChanged {
		return r.result, nil
	}
	return r.result, r.writeAll(ctx, found)
}

// bind gives the file's views the target's tables as they are now. It fails if a column that a change needs has gone
// or has another type, and passes over a table that has no changes.
func (r *replay) bind(ctx context.Context) error {
	catalog, err := r.db.Catalog(ctx)
	if err != nil {
		return fmt.Errorf("list the tables of the target: %w", err)
	}
	tables := make(map[string]*connector.Table, len(catalog.Tables))
	for i := range catalog.Tables {
		tables[catalog.Tables[i].Entity()] = &catalog.Tables[i]
	}
	r.unfit = map[*connector.View]error{}
	for _, view := range r.file.Views {
		table := tables[view.Table.Entity()]
		if err := checkFits(view, table); err != nil {
			r.unfit[view] = err
			continue
		}
		view.Table = table
		r.views = append(r.views, view)
	}
	for _, view := range r.views {
		view.Refs = slices.DeleteFunc(view.Refs, func(ref connector.Ref) bool { return r.unfit[ref.Parent] != nil })
		if view.Marked != nil {
			view.SetMark(view.Marked.Columns[len(view.Columns)])
		}
	}
	return nil
}

func checkFits(view *connector.View, table *connector.Table) error {
	if table == nil {
		return fmt.Errorf("the target has no table %s any more", view.Table.Entity())
	}
	if view.Marked != nil {
		view = view.Marked
	}
	for _, column := range view.Columns {
		i := slices.IndexFunc(table.Columns, func(c connector.Column) bool { return c.Name == column.Name })
		if i < 0 {
			return fmt.Errorf("%s has no column %s any more", table.Entity(), column.Name)
		}
		if now := table.Columns[i]; !now.Type.Equal(column.Type) || now.Generated != column.Generated {
			return fmt.Errorf("column %s of %s has been redefined: it was %s, and is %s", column.Name, table.Entity(), column.Native, now.Native)
		}
	}
	return nil
}
