package completeness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sverka/internal/protocol"
)

// judgement is a verdict with the set that it is about.
type judgement struct {
	protocol.DayOverview
	set set
}

// standing is all that is known of one key on a day.
type standing struct {
	member    *protocol.Member    // nil off the roster
	parts     []protocol.Delivery // in the judged set
	elsewhere bool                // some set has a done delivery of it
	waived    bool
	troubled  bool // a problem names it
}

// judge says whether one set of the day is whole. It reads no clock and no database.
func (d *day) judge(choice protocol.SetChoice) judgement {
	s := d.candidate(choice)
	v := protocol.Verdict{
		Date: protocol.DateOf(d.date), SnapshotID: s.snapshotID, CloseVersion: s.closeVersion,
		Expected: []string{}, Received: []string{}, Empty: []string{}, Missing: []string{}, Stale: []string{},
		Extra: []string{}, Duplicates: []string{}, OptionalMissing: []string{}, Late: []protocol.LatePart{},
		Problems: d.problems(s), Published: d.published, Changed: changedKeys(d.published, s),
		SetHash: s.hash(), UncheckedTotals: uncheckedTotals(s),
	}
	standings := d.standings(s, v.Problems)
	keys := make([]protocol.KeyStatus, 0, len(standings))
	for _, key := range slices.Sorted(maps.Keys(standings)) {
		st := standings[key]
		_, changed := slices.BinarySearch(v.Changed, key)
		status := protocol.KeyStatus{Key: key, Changed: changed}
		if st.member != nil {
			minutes := *cmp.Or(st.member.DeadlineMinutes, &d.dataset.DeadlineMinutes)
			status.Owner = st.member.Owner
			status.Deadline = new(d.dataset.deadline(d.date, minutes))
			v.Expected = append(v.Expected, key)
		}
		if len(st.parts) > 0 {
			status.Count = st.parts[0].Count
			status.State = notePresent(&v, key, st)
		} else {
			status.State = d.noteAbsent(&v, status, st)
		}
		keys = append(keys, status)
	}
	v.Coverage = protocol.Coverage{Expected: len(v.Expected), Received: len(v.Received) - len(v.Extra)}
	v.Ready = len(s.parts) > 0 && len(v.Missing)+len(v.Stale)+len(v.Extra)+len(v.Duplicates)+len(v.Problems) == 0
	v.State = d.state(v, keys)
	return judgement{DayOverview: protocol.DayOverview{Verdict: v, Keys: keys}, set: s}
}

// verdict judges the day's candidate set.
func (d *day) verdict() protocol.Verdict { return d.judge(protocol.SetChoice{}).Verdict }

// standings covers the keys of the roster and of the set.
func (d *day) standings(s set, problems []protocol.DayProblem) map[string]*standing {
	standings := map[string]*standing{}
	for key, parts := range groupByKey(s.parts) {
		standings[key] = &standing{parts: parts}
	}
	if d.roster != nil {
		for i, member := range d.roster.Members {
			key := string(member.Key)
			standings[key] = cmp.Or(standings[key], &standing{})
			standings[key].member = &d.roster.Members[i]
		}
	}
	unlisted := &standing{}
	of := func(key string) *standing { return cmp.Or(standings[key], unlisted) }
	for _, p := range d.deliveries {
		if p.Status == protocol.DeliveryDone {
			of(string(p.Key)).elsewhere = true
		}
	}
	for _, waiver := range d.waivers {
		of(waiver.Key).waived = true
	}
	for _, problem := range problems {
		of(problemKey(problem)).troubled = true
	}
	return standings
}

// notePresent enters a key of the set in the verdict's lists, and gives its gravest state.
func notePresent(v *protocol.Verdict, key string, st *standing) protocol.KeyState {
	state := protocol.KeyReceived
	v.Received = append(v.Received, key)
	if !slices.ContainsFunc(st.parts, mayHaveRows) {
		v.Empty = append(v.Empty, key)
		state = protocol.KeyEmpty
	}
	if st.troubled {
		state = protocol.KeyProblem
	}
	if st.member == nil {
		v.Extra = append(v.Extra, key)
		state = protocol.KeyExtra
	}
	if len(st.parts) > 1 {
		v.Duplicates = append(v.Duplicates, key)
		state = protocol.KeyDuplicate
	}
	return state
}

func mayHaveRows(p protocol.Delivery) bool {
	return *p.Count > 0 || p.HasProblem(protocol.CheckUnreadable) || p.HasProblem(protocol.CheckHeader)
}

// noteAbsent does the same for a key of the roster that the set lacks.
func (d *day) noteAbsent(v *protocol.Verdict, status protocol.KeyStatus, st *standing) protocol.KeyState {
	if st.waived || !st.member.IsRequired() {
		v.OptionalMissing = append(v.OptionalMissing, status.Key)
		switch {
		case st.troubled:
			return protocol.KeyProblem
		case st.waived:
			return protocol.KeyWaived
		case d.isPruned() || d.isBeforeStart():
			return protocol.KeyUnrecorded
		}
		return protocol.KeyOptionalMissing
	}
	overdue := d.dataset.now.After(*status.Deadline) && !d.isPruned() // A part that was pruned may have come in time.
	if overdue {
		late := protocol.LatePart{Key: status.Key, Deadline: *status.Deadline}
		if status.Owner != "" {
			late.Owner = &status.Owner
		}
		v.Late = append(v.Late, late)
	}
	if st.elsewhere {
		v.Stale = append(v.Stale, status.Key)
		return protocol.KeyStale
	}
	v.Missing = append(v.Missing, status.Key)
	switch {
	case d.isPruned() || d.isBeforeStart():
		return protocol.KeyUnrecorded
	case overdue:
		return protocol.KeyLate
	}
	return protocol.KeyMissing
}

// problems lists those of the whole day first, then the rest by key.
func (d *day) problems(s set) []protocol.DayProblem {
	problems := []protocol.DayProblem{}
	if d.roster == nil {
		problems = append(problems, newProblem("", protocol.CheckNoRoster, "no roster is in force on this day"))
	}
	for _, p := range s.parts {
		for _, own := range p.Problems {
			problem := newProblem(p.Key, own.Check, "%s", own.Message)
			problem.FromProducer = true
			problems = append(problems, problem)
		}
	}
	switch {
	case s.manifest != nil:
		problems = append(problems, manifestProblems(s)...)
	case d.dataset.RequireManifest:
		problems = append(problems, newProblem("", protocol.CheckNoManifest, "the dataset requires a manifest, and this set has none"))
	}
	slices.SortStableFunc(problems, func(a, b protocol.DayProblem) int { return cmp.Compare(problemKey(a), problemKey(b)) })
	return problems
}

func newProblem(key protocol.Text, check, format string, args ...any) protocol.DayProblem {
	problem := protocol.DayProblem{Check: check, Message: fmt.Sprintf(format, args...)}
	if key != "" {
		problem.Key = new(string(key))
	}
	return problem
}

func problemKey(problem protocol.DayProblem) string {
	if problem.Key == nil {
		return ""
	}
	return *problem.Key
}
