package reconcile

const (
	// maxPasses bounds the rechecks of an object that a live target has been seen to hold.
	maxPasses = 5
	// maxAbsentPasses bounds those of any other. An absence has no stamp, so an object that comes and goes may look
	// missing in up to one pass of four by chance; in all of these, once in a million.
	maxAbsentPasses = 10
)

// course is how far the passes have got with one uid.
type course int

const (
	unsettled course = iota
	settled
	restless // it has used up its passes
)

// confirmation is what the rechecks so far say of the uids that differed in the lists.
type confirmation struct {
	faults   []fault
	again    []string          // undecided, with passes to spare
	inFlight int64             // undecided after the last pass
	sight    map[string]fields // of each uid that something is known of
	unlike   bool
}

// confirm judges each uid by its passes. A uid is asked for in a pass only while it is undecided.
func (t terms) confirm(uids []string, passes []pair[list], live bool) confirmation {
	found := confirmation{faults: make([]fault, 0, len(uids)), sight: make(map[string]fields, len(uids))}
	for _, uid := range uids {
		switch source, target, course := t.follow(uid, passes, live); course {
		case settled:
			c := t.contrast(source, target)
			found.sight[uid], found.unlike = t.sight(c), found.unlike || c.unlike
			if c.differing != 0 {
				found.faults = append(found.faults, t.fault(source, target, c))
			}
		case unsettled:
			found.again = append(found.again, uid)
		case restless:
			found.inFlight++
			if source.present() && target.present() {
				found.sight[uid] = fieldUID // whatever it holds, it is neither missing nor extra
			}
		}
	}
	return found
}

// follow goes through one uid's passes until one decides it. A feed that is merely late shows either an equal
// pair or a moving one; a pair that stands still for two passes, or a target that never moves, is a fault.
func (t terms) follow(uid string, passes []pair[list], live bool) (source, target item, _ course) {
	targetMoved := false
	for i, pass := range passes {
		before := pair[item]{source, target}
		source, target = inScope(pass.Source.find(uid), pass.Target.find(uid))
		source, target = inScope(t.inPartition(source, target))
		if !live || t.contrast(source, target).differing == 0 {
			return source, target, settled
		}
		if i == 0 {
			continue
		}
		if sameState(before.Source, source) && sameState(before.Target, target) {
			return source, target, settled
		}
		targetMoved = targetMoved || !sameState(before.Target, target)
		switch made := i + 1; {
		case targetMoved && made >= maxPasses:
			return source, target, restless
		case target.present() && made == maxPasses, made == maxAbsentPasses:
			return source, target, settled
		}
	}
	return source, target, unsettled
}

// inScope drops a copy that may be another's object, and both copies if neither side's filter admits its own.
func inScope(source, target item) (item, item) {
	switch {
	case !source.inScope() && !target.inScope():
		return item{}, item{}
	case source.place == placeForeign:
		return item{}, target
	case target.place == placeForeign:
		return source, item{}
	}
	return source, target
}

// inPartition drops a copy that lies in another partition, unless the two are equal: then a move has just arrived.
func (t terms) inPartition(source, target item) (item, item) {
	if t.contrast(source, target).differing != 0 {
		for _, it := range []*item{&source, &target} {
			if it.place == placeElsewhere {
				*it = item{}
			}
		}
	}
	return source, target
}

func sameState(a, b item) bool {
	a.label, b.label = "", ""
	return a == b
}
