package compare

import "slices"

const (
	// maxPasses bounds the rechecks of an object that a live target has been seen to hold.
	maxPasses = 5
	// maxAbsentPasses bounds those of any other. An absence has no stamp, so an object that comes and goes may look
	// missing in up to one pass of four by chance; in all of these, once in a million.
	maxAbsentPasses = 10
)

// RecheckResult is what the passes so far say of the uids that were rechecked.
type RecheckResult struct {
	Faults        []Fault
	Again         []string // undecided, with passes to spare
	InFlight      int64    // undecided after the last pass
	Marked        int64    // only the target has them, marked for deletion
	UnlikeSchemes bool

	uids    []string
	checked []Fields // of each uid
}

// Checked returns the fields in which the passes show no fault of the object: none, if they did not ask for it.
func (r *RecheckResult) Checked(uid string) Fields {
	if i, asked := slices.BinarySearch(r.uids, uid); asked {
		return r.checked[i]
	}
	return 0
}

// recheckState is how far the passes have got with one uid.
type recheckState int

const (
	undecided recheckState = iota
	decided
	inFlight // it has used up its passes
)

// Rechecks judges each of the sorted uids by its passes. A uid is asked for in a pass only while it is undecided.
// live says that the target is being fed.
func (t Terms) Rechecks(uids []string, passes []Pair[List], live bool) RecheckResult {
	found := RecheckResult{Faults: make([]Fault, 0, len(uids)), uids: uids, checked: make([]Fields, len(uids))}
	unread := slices.Clone(passes)
	items := make([]Pair[Item], len(passes))
	for i, uid := range uids {
		for pass := range unread {
			items[pass] = Pair[Item]{Source: unread[pass].Source.next(uid), Target: unread[pass].Target.next(uid)}
		}
		source, target, state := t.followPasses(items, live)
		switch state {
		case decided:
			if target.Place == PlaceMarked && !source.Present() {
				target = Item{}
				found.Marked++
			}
			result := t.Items(source, target)
			found.checked[i] = t.checkedFields(result)
			found.UnlikeSchemes = found.UnlikeSchemes || result.UnlikeSchemes
			if result.Differing != 0 {
				found.Faults = append(found.Faults, t.fault(source, target, result))
			}
		case undecided:
			found.Again = append(found.Again, uid)
		case inFlight:
			found.InFlight++
			if source.Present() && target.Present() {
				found.checked[i] = FieldUID // whatever it holds, it is neither missing nor extra
			}
		}
	}
	return found
}

// followPasses goes through one uid's passes until one decides it. A feed that is merely late shows either an equal
// pair or a moving one; a pair that stands still for two passes, or a target that never moves, is a fault.
func (t Terms) followPasses(passes []Pair[Item], live bool) (source, target Item, state recheckState) {
	targetMoved := false
	for i, pass := range passes {
		before := Pair[Item]{Source: source, Target: target}
		source, target = inScope(pass.Source, pass.Target)
		source, target = inScope(t.inPartition(source, target))
		if !live || !t.differ(source, target) {
			return source, target, decided
		}
		if i == 0 {
			continue
		}
		if unchanged(before.Source, source) && unchanged(before.Target, target) {
			return source, target, decided
		}
		targetMoved = targetMoved || !unchanged(before.Target, target)
		made := i + 1
		if targetMoved && made >= maxPasses {
			return source, target, inFlight
		}
		if target.Present() && made == maxPasses || made == maxAbsentPasses {
			return source, target, decided
		}
	}
	return source, target, undecided
}

// inScope returns the two copies that are to be compared, given that a side's filter may leave its copy out.
//
// If the uid is unique in that side's whole table, the copy is the same object (Item.Outside on the wire). It stays, and
// differs from a copy that the other side admits. If not, it may be another's object (Item.Foreign), and counts as absent.
// If neither side admits its copy, there is nothing to compare.
func inScope(source, target Item) (Item, Item) {
	switch {
	case !source.InScope() && !target.InScope():
		return Item{}, Item{}
	case source.Place == PlaceForeign:
		return Item{}, target
	case target.Place == PlaceForeign:
		return source, Item{}
	}
	return source, target
}

// inPartition drops a copy that lies in another partition, unless the two are equal: then a move has just arrived.
func (t Terms) inPartition(source, target Item) (Item, Item) {
	if source.Place != PlaceElsewhere && target.Place != PlaceElsewhere || !t.differ(source, target) {
		return source, target
	}
	if source.Place == PlaceElsewhere {
		source = Item{}
	}
	if target.Place == PlaceElsewhere {
		target = Item{Columns: target.Columns} // they tell how a moved object has changed
	}
	return source, target
}

// unchanged compares all but the labels and the columns.
func unchanged(before, after Item) bool {
	before.Label = after.Label
	before.Columns = after.Columns
	return before == after
}
