package script

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const heading = `-- It is one transaction. If a row has changed since, a check fails and nothing is written.
-- It keeps no undo journal.
`

// Script writes one script.
type Script struct {
	out     *bufio.Writer
	db      Database
	dialect Dialect

	checks      int
	afterCommit []string
}

// spelt is a change with all that its statements need.
type spelt struct {
	Change

	table  *Table
	values Spelling
}

// New returns a script that has yet to begin.
func New(out io.Writer, db Database) *Script {
	return &Script{out: bufio.NewWriter(out), db: db, dialect: db.ScriptDialect()}
}

// Begin opens the transaction, under a comment.
func (s *Script) Begin(comment string) error {
	s.print("-- " + oneLine(comment) + "\n" + heading + s.dialect.Opening)
	return s.out.Flush()
}

// End commits.
func (s *Script) End() error {
	s.print("\n" + s.dialect.Closing(s.checks))
	for _, statement := range s.afterCommit {
		s.print(statement + ";")
	}
	return s.out.Flush()
}

// Add writes some changes, in an order that their references and unique values allow.
func (s *Script) Add(ctx context.Context, changes []Change) error {
	all, err := s.spell(ctx, changes)
	if err != nil {
		return err
	}
	for _, group := range order(all) {
		s.printGroup(group)
	}
	return s.out.Flush()
}

// print leaves an error to Flush.
func (s *Script) print(line string) {
	_, _ = s.out.WriteString(line)
	_ = s.out.WriteByte('\n')
}

func (s *Script) spell(ctx context.Context, changes []Change) ([]*spelt, error) {
	all := make([]*spelt, len(changes))
	var views []*connector.View
	byView := map[*connector.View][]*spelt{}
	for i, change := range changes {
		all[i] = &spelt{Change: change}
		if byView[change.View] == nil {
			views = append(views, change.View)
		}
		byView[change.View] = append(byView[change.View], all[i])
	}
	for _, view := range views {
		if err := s.spellTable(ctx, view, byView[view]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *Script) spellTable(ctx context.Context, view *connector.View, all []*spelt) error {
	if view.Marked != nil {
		if err := s.useMarks(ctx, view, all); err != nil {
			return err
		}
		view = view.Marked
	}
	changes := make([]Change, len(all))
	for i, c := range all {
		changes[i] = c.Change
	}
	table, spellings, err := s.db.SpellChanges(ctx, view, changes)
	if refusal, ok := errors.AsType[*RowError](err); ok {
		return all[refusal.Change].refuse(refusal.Reason)
	}
	if err != nil {
		return fmt.Errorf("write the script for %s: %w", view.Table.Entity(), err)
	}
	for i, c := range all {
		c.table = table
		c.values = spellings[i]
		if reason := c.obstacle(); reason != "" {
			return c.refuse(reason)
		}
	}
	for _, statement := range table.AfterCommit {
		if slices.ContainsFunc(all, func(c *spelt) bool { return c.New != nil }) && !slices.Contains(s.afterCommit, statement) {
			s.afterCommit = append(s.afterCommit, statement)
		}
	}
	return nil
}

// obstacle says why no statement can make the change, or returns "".
func (c *spelt) obstacle() string {
	if c.New == nil {
		return ""
	}
	written := writtenColumns(c.View, c.Old, c.New)
	for _, i := range written {
		column := &c.View.Columns[i]
		if reason := row.Untransferable(column.As, c.New[i]); reason != "" {
			return "column " + column.Name + ": " + reason
		}
		if c.Old != nil && slices.Contains(c.table.Fixed, i) {
			return "column " + column.Name + " cannot be updated"
		}
	}
	if c.Old != nil && len(written) == 0 {
		return "it differs only in columns that the target computes itself"
	}
	return ""
}

// refuse gives up the whole script. Without the row, the script might delete what is all that the target has of it.
func (c *spelt) refuse(reason string) error {
	return fmt.Errorf("no script was written, because of %s: %s. Mend that, accept the difference, or use --plan, which writes the other rows", c.name(), reason)
}

func (c *spelt) name() string { return oneLine(fmt.Sprintf("%s %.80s", c.View.Table.Entity(), c.UID)) }

// oneLine keeps a user's text from ending a comment.
func oneLine(text string) string {
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

func (s *Script) printGroup(group []*step) {
	s.print("")
	var statements []string
	for _, st := range group {
		s.print("-- " + st.change.name())
		if st.first {
			s.checkBefore(st.change)
		}
		s.checkCascades(st)
		if statement := st.statement(); statement != "" {
			statements = append(statements, statement)
		}
	}
	switch len(statements) {
	case 0:
	case 1:
		s.print(statements[0] + ";")
	default:
		s.print(s.dialect.Together(statements) + ";")
	}
	for _, st := range group {
		if st.last {
			s.checkScope(st.change)
		}
	}
}

func (s *Script) check(rows, test, message string) {
	s.checks++
	s.print(s.dialect.Check(rows, test, message) + ";")
}

// checkBefore fails the script unless the row is as it was read.
func (s *Script) checkBefore(c *spelt) {
	from := c.table.From + " WHERE "
	message := c.name() + " has changed since the script was made"
	_, copies, _ := row.ParseCopyUID(c.UID)
	hasKey := len(c.View.Key) > 0
	switch {
	case c.Old != nil && hasKey:
		conditions := append(exactly(c.values.Old), c.table.Own)
		if c.New == nil {
			conditions[len(conditions)-1] = c.table.InScope
		}
		s.check(from+allOf(conditions...), "= 1", message)
	case c.Old != nil:
		// Copies that mean the same may be stored in other spellings, so their number is only a bound.
		s.check(from+c.address(), fmt.Sprintf("BETWEEN 1 AND %d", copies), message)
	case !hasKey:
		s.check(from+allOf(append(exactly(c.values.New), c.table.Own)...), fmt.Sprintf("< %d", copies), message)
	case !c.table.KeyIsUnique:
		s.check(from+c.address(), "= 0", message)
	}
}

// checkCascades fails the script if the database would change a row that the script does not.
func (s *Script) checkCascades(st *step) {
	c := st.change
	if st.before == nil {
		return
	}
	for _, cascade := range c.table.Cascades {
		disturbs := slices.ContainsFunc(cascade.ParentColumns, func(name string) bool {
			i := c.View.ColumnIndex(name)
			return i >= 0 && st.changes([]int{i})
		})
		if st.after == nil && cascade.OnDelete || st.after != nil && cascade.OnUpdate && disturbs {
			s.check(cascade.Referrers(c.address()), "= 0", c.name()+" is referred to by "+oneLine(cascade.Child))
		}
	}
}

// checkScope fails the script if a row that it wrote lies outside the target's scope, where it must not.
func (s *Script) checkScope(c *spelt) {
	if c.New == nil || c.Outside || !c.View.Scoped() {
		return
	}
	conditions := []string{c.table.InScope}
	for i, value := range c.values.New {
		if slices.Contains(c.View.Key, i) && c.Old != nil {
			conditions = append(conditions, c.values.Old[i].Equal)
		} else if slices.Contains(c.View.Key, i) || len(c.View.Key) == 0 && !value.Unsure {
			conditions = append(conditions, value.Equal)
		}
	}
	s.check(c.table.From+" WHERE "+allOf(conditions...), "> 0", c.name()+" would lie outside the target's filter or constants")
}
