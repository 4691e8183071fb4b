package completeness

import (
	"slices"

	"sverka/internal/protocol"
)

// memberField is one of a member's terms. Each is edited apart from the others.
type memberField struct {
	name   string
	same   func(a, b protocol.Member) bool
	assign func(to *protocol.Member, from protocol.Member)
}

var memberFields = []memberField{
	{
		name:   "owner",
		same:   func(a, b protocol.Member) bool { return a.Owner == b.Owner },
		assign: func(to *protocol.Member, from protocol.Member) { to.Owner = from.Owner },
	},
	{
		name:   "required",
		same:   func(a, b protocol.Member) bool { return a.IsRequired() == b.IsRequired() },
		assign: func(to *protocol.Member, from protocol.Member) { to.Required = from.Required },
	},
	{
		name:   "deadline_minutes",
		same:   func(a, b protocol.Member) bool { return sameNumber(a.DeadlineMinutes, b.DeadlineMinutes) },
		assign: func(to *protocol.Member, from protocol.Member) { to.DeadlineMinutes = from.DeadlineMinutes },
	},
}

func differingFields(a, b protocol.Member) []memberField {
	return slices.DeleteFunc(slices.Clone(memberFields), func(field memberField) bool { return field.same(a, b) })
}

func sameMember(a, b *protocol.Member) bool {
	if a == nil || b == nil {
		return a == b
	}
	return !slices.ContainsFunc(memberFields, func(field memberField) bool { return !field.same(*a, *b) })
}

// withEdit applies an edit whose date is set. Later days follow it until the key's own next change, so edits at
// different dates give one roster in whichever order they are made.
func (t timeline) withEdit(edit protocol.RosterEdit, by string) (timeline, error) {
	edited, first := t.splitAt(edit.EffectiveFrom)
	stages := edited[first:]
	for _, member := range edit.Members {
		listed := stages[0].member(member.Key) != nil
		switch {
		case edit.Action == protocol.RosterAdd && listed:
			return nil, protocol.Conflict("%q is already on the roster on %s", member.Key, edit.EffectiveFrom)
		case edit.Action != protocol.RosterAdd && !listed:
			return nil, protocol.Conflict("%q is not on the roster on %s", member.Key, edit.EffectiveFrom)
		}
		switch edit.Action {
		case protocol.RosterAdd:
			setMembership(stages, member.Key, &member, by)
		case protocol.RosterRemove:
			setMembership(stages, member.Key, nil, by)
		case protocol.RosterUpdate:
			if err := updateMember(stages, member, edit.Was, by); err != nil {
				return nil, err
			}
		}
	}
	return edited, nil
}

// setMembership adds or, if member is nil, removes a key, up to the stage where that was planned anyway.
func setMembership(stages timeline, key protocol.Text, member *protocol.Member, by string) {
	for _, s := range stages {
		if (s.member(key) == nil) == (member == nil) {
			return
		}
		s.set(key, member, by)
	}
}

// updateMember writes each field up to the stage where the key leaves, or that field is to change again.
// If the editor saw the member as was, it writes only the fields that they altered.
func updateMember(stages timeline, wanted protocol.Member, was *protocol.Member, by string) error {
	present := stages[0].members[wanted.Key]
	if sameMember(was, &wanted) {
		return protocol.Invalid("the edit changes none of the terms of %q", wanted.Key)
	}
	for _, field := range differingFields(present, wanted) {
		if was != nil && field.same(*was, wanted) {
			continue
		}
		if was != nil && !field.same(*was, present) {
			return protocol.Conflict("on %s, %s of %q is not what you saw; look at that day's roster again", stages[0].from, field.name, wanted.Key)
		}
		for _, s := range stages {
			member := s.member(wanted.Key)
			if member == nil || !field.same(*member, present) {
				break
			}
			field.assign(member, wanted)
			s.set(wanted.Key, member, by)
		}
	}
	return nil
}
