package replay

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"sverka/internal/agent/planfile"
	"sverka/internal/connector"
	"sverka/internal/row"
)

// A row's state is its hash, connector.Absent, or one of these. In a table with no key it is the number of copies.
const (
	stateRepeated = "repeated" // several rows have the key
	stateOutside  = "outside"  // it is to be deleted, and has left the filter
)

// rowID names a row or, in a table with no key, all its copies.
type rowID struct {
	view *connector.View
	name string
}

// transition is a change as a step from one state of a row to another.
type transition struct {
	row      rowID
	expected string
	wanted   string
}

func transitionOf(c *planfile.Change) transition {
	if len(c.View.Key) > 0 {
		return transition{row: rowID{view: c.View, name: c.UID}, expected: c.Expected(), wanted: c.Wanted()}
	}
	hash, n, _ := row.ParseCopyUID(c.UID)
	t := transition{row: rowID{view: c.View, name: hash.String()}, expected: strconv.Itoa(n - 1), wanted: strconv.Itoa(n)}
	if c.Deletes() {
		t.expected, t.wanted = t.wanted, t.expected
	}
	return t
}

// findings are what a check learnt. They take one byte a change, and more only for the rows in doubt.
type findings struct {
	// done has, for each batch and each change in it, whether the row is as wanted already.
	done [][]bool

	// doubtful has the state of each row that is neither as one of its changes expects nor as that wants. It may still
	// be sound, since a journal can change a row several times and an earlier undo may have got part of the way.
	doubtful map[rowID]string

	// marked has the rows that are marked for deletion. Such a row is as a delete wants it, and still there for an update.
	marked map[rowID]bool
}

// isWanted reports whether a row in this state is as a transition would leave it.
func (f *findings) isWanted(t transition, state string) bool {
	return state == t.wanted || t.wanted == connector.Absent && f.marked[t.row]
}

// check reads every row of the file from the target, and writes nothing.
func (r *replay) check(ctx context.Context) (*findings, error) {
	found := &findings{doubtful: map[rowID]string{}, marked: map[rowID]bool{}}
	for _, batch := range r.file.Batches {
		changes, err := r.file.Read(batch)
		if err != nil {
			return nil, err
		}
		states, err := r.readStates(ctx, changes, found.marked)
		if err != nil {
			return nil, fmt.Errorf("read the target: %w", err)
		}
		done := make([]bool, len(changes))
		for i := range changes {
			t := transitionOf(&changes[i])
			state := states[t.row]
			done[i] = found.isWanted(t, state)
			if state != t.expected && !done[i] {
				found.doubtful[t.row] = state
			}
		}
		found.done = append(found.done, done)
		r.options.Progress.Add(int64(len(changes)))
	}
	return found, nil
}

// readStates returns the present state of each change's row, and adds to marked.
func (r *replay) readStates(ctx context.Context, changes []planfile.Change, marked map[rowID]bool) (map[rowID]string, error) {
	var views []*connector.View
	var tables []*connector.Table
	byView := map[*connector.View][]*planfile.Change{}
	for i := range changes {
		view := changes[i].View
		if err := r.unfit[view]; err != nil {
			return nil, err
		}
		if byView[view] == nil {
			views = append(views, view)
			tables = append(tables, view.Table)
		}
		byView[view] = append(byView[view], &changes[i])
	}
	snapshot, err := r.db.Snapshot(ctx, tables...)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()

	states := make(map[rowID]string, len(changes))
	for _, view := range views {
		if len(view.Key) == 0 {
			err = countCopies(ctx, connector.HideDeleted(snapshot), view, byView[view], states)
		} else {
			err = readRows(ctx, connector.HideDeleted(snapshot), view, byView[view], states, marked)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", view.Table.Entity(), err)
		}
	}
	return states, nil
}

func readRows(ctx context.Context, snapshot connector.Snapshot, view *connector.View, changes []*planfile.Change, states map[rowID]string, marked map[rowID]bool) error {
	byUID := make(map[string]*planfile.Change, len(changes))
	for _, c := range changes {
		byUID[c.UID] = c
		states[rowID{view: view, name: c.UID}] = connector.Absent
	}
	return connector.Lookup(ctx, snapshot, view.WithoutRefs(), uidsOf(changes), func(uid string, stored connector.Row) error {
		id := rowID{view: view, name: uid}
		if stored.Marked {
			marked[id] = true
		}
		switch {
		case states[id] != connector.Absent:
			states[id] = stateRepeated
		case stored.Outside && byUID[uid].Deletes():
			states[id] = stateOutside
		case byUID[uid].IsWanted(stored.Values): // under a rule it need not be the very same
			states[id] = byUID[uid].Wanted()
		default:
			states[id] = view.Hash(stored.Values).String()
		}
		return nil
	})
}

func countCopies(ctx context.Context, snapshot connector.Snapshot, view *connector.View, changes []*planfile.Change, states map[rowID]string) error {
	found, err := connector.FindCopies(ctx, snapshot, view, uidsOf(changes))
	for hash, copies := range found {
		states[rowID{view: view, name: hash.String()}] = strconv.Itoa(len(copies))
	}
	return err
}

func uidsOf(changes []*planfile.Change) []string {
	uids := make([]string, len(changes))
	for i, c := range changes {
		uids[i] = c.UID
	}
	return uids
}

// advance reports whether a change is due for a row in doubt, and if so moves that row's state on.
func advance(states map[rowID]string, t transition) bool {
	if states[t.row] != t.expected {
		return false
	}
	states[t.row] = t.wanted
	return true
}

// changedRows returns the rows in doubt that the file's changes would not bring to their end.
func (r *replay) changedRows(found *findings) ([]Trouble, error) {
	if len(found.doubtful) == 0 {
		return nil, nil
	}
	states := maps.Clone(found.doubtful)
	last := map[rowID]transition{}
	var order []rowID
	troubles := map[rowID]Trouble{}
	for _, batch := range r.file.Batches {
		changes, err := r.file.Read(batch)
		if err != nil {
			return nil, err
		}
		for i := range changes {
			t := transitionOf(&changes[i])
			if _, inDoubt := states[t.row]; !inDoubt {
				continue
			}
			if _, seen := last[t.row]; !seen {
				order = append(order, t.row)
				troubles[t.row] = troubleOf(&changes[i], describeChange(t, states[t.row]))
			}
			last[t.row] = t
			advance(states, t)
		}
	}
	var changed []Trouble
	for _, id := range order {
		if !found.isWanted(last[id], states[id]) {
			changed = append(changed, troubles[id])
			found.doubtful[id] = "" // no change is due for it, not even one that it happens to match
		}
	}
	return changed, nil
}

func describeChange(t transition, state string) string {
	switch {
	case len(t.row.view.Key) == 0:
		return fmt.Sprintf("the number of its copies is %s, where %s was expected", state, t.expected)
	case state == stateRepeated:
		return "several rows have this key now"
	case state == stateOutside:
		return "it has left the target's filter since"
	case state == connector.Absent:
		return "it has been deleted since"
	case t.expected == connector.Absent:
		return "another row with this key has been inserted since"
	default:
		return "it has been changed since"
	}
}
