package completeness

import (
	"cmp"
	"maps"
	"slices"

	"sverka/internal/protocol"
)

// stage is the roster from one date until the next stage.
type stage struct {
	from    protocol.Date
	members map[protocol.Text]protocol.Member
	// order is how the keys were listed. It may lack some members, and name some that have gone.
	order []protocol.Text
	// whole says that the roster was stated in full, and does not follow from the stage before.
	whole    bool
	editedBy map[protocol.Text]string
}

// timeline is a dataset's rosters in date order.
type timeline []stage

func newStage(from protocol.Date, members []protocol.Member) stage {
	s := stage{from: from, members: map[protocol.Text]protocol.Member{}, editedBy: map[protocol.Text]string{}}
	for _, member := range members {
		s.members[member.Key] = member
		s.order = append(s.order, member.Key)
	}
	return s
}

// continuedOn returns a copy of the stage that begins on another date.
func (s stage) continuedOn(from protocol.Date) stage {
	return stage{from: from, members: maps.Clone(s.members), order: s.order, editedBy: maps.Clone(s.editedBy)}
}

// member returns nil for a key that is not on the roster.
func (s stage) member(key protocol.Text) *protocol.Member {
	if member, listed := s.members[key]; listed {
		return &member
	}
	return nil
}

// set puts a key on the roster or, if member is nil, takes it off.
func (s stage) set(key protocol.Text, member *protocol.Member, by string) {
	delete(s.members, key)
	delete(s.editedBy, key)
	if member != nil {
		s.members[key] = *member
	}
	if by != "" {
		s.editedBy[key] = by
	}
}

// list returns the members as they were listed, and then those added since, by key.
func (s stage) list() []protocol.Member {
	rest := maps.Clone(s.members)
	members := make([]protocol.Member, 0, len(rest))
	for _, key := range s.order {
		if member, listed := rest[key]; listed {
			members = append(members, member)
			delete(rest, key)
		}
	}
	return append(members, membersByKey(rest)...)
}

func membersByKey(members map[protocol.Text]protocol.Member) []protocol.Member {
	return slices.SortedFunc(maps.Values(members), func(a, b protocol.Member) int { return cmp.Compare(a.Key, b.Key) })
}

// find returns the index of the stage in force on date, or -1.
func (t timeline) find(date protocol.Date) int {
	i, found := slices.BinarySearchFunc(t, date, func(s stage, date protocol.Date) int { return cmp.Compare(s.from, date) })
	if found {
		return i
	}
	return i - 1
}

// on returns the stage in force on date, which is empty before the first.
func (t timeline) on(date protocol.Date) stage {
	if i := t.find(date); i >= 0 {
		return t[i]
	}
	return newStage(date, nil)
}

// splitAt returns a copy in which a stage begins on date, and that stage's index.
func (t timeline) splitAt(date protocol.Date) (timeline, int) {
	split := make(timeline, len(t))
	for i, s := range t {
		split[i] = s.continuedOn(s.from)
		split[i].whole = s.whole
	}
	i := t.find(date)
	if i >= 0 && t[i].from == date {
		return split, i
	}
	return slices.Insert(split, i+1, t.on(date).continuedOn(date)), i + 1
}

// withWhole states the roster in full from date until the next whole one. The changes of single keys in between still apply.
func (t timeline) withWhole(date protocol.Date, members []protocol.Member) timeline {
	old, first := t.splitAt(date)
	next := slices.Clone(old)
	next[first] = newStage(date, members)
	next[first].whole = true
	for i := first + 1; i < len(next) && !old[i].whole; i++ {
		next[i] = next[i-1].continuedOn(old[i].from)
		for _, change := range changesBetween(old[i-1], old[i]) {
			key := protocol.Text(change.Key)
			next[i].set(key, replay(change, next[i].member(key)), change.EditedBy)
		}
	}
	return next
}

// replay makes a change to a member that may not be the one which it was first made to.
func replay(change protocol.RosterChange, member *protocol.Member) *protocol.Member {
	if change.Was == nil || change.Now == nil {
		return change.Now
	}
	if member == nil {
		return nil
	}
	for _, field := range differingFields(*change.Was, *change.Now) {
		field.assign(member, *change.Now)
	}
	return member
}

// changesBetween lists the keys whose terms differ, by key.
func changesBetween(before, after stage) []protocol.RosterChange {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.members)), maps.Keys(after.members))
	slices.Sort(keys)
	var changes []protocol.RosterChange
	for _, key := range slices.Compact(keys) {
		change := protocol.RosterChange{
			Key: string(key), From: after.from, Was: before.member(key), Now: after.member(key), EditedBy: after.editedBy[key],
		}
		if !sameMember(change.Was, change.Now) {
			changes = append(changes, change)
		}
	}
	return changes
}

// outlook returns the roster of a day, and every change after it.
func (t timeline) outlook(date protocol.Date) protocol.RosterOutlook {
	previous := t.on(date)
	outlook := protocol.RosterOutlook{Date: date, Members: membersByKey(previous.members)}
	for _, s := range t[t.find(date)+1:] {
		outlook.Ahead = append(outlook.Ahead, changesBetween(previous, s)...)
		previous = s
	}
	return outlook
}
