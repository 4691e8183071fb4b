package completeness

import (
	"cmp"
	"slices"

	"sverka/internal/protocol"
)

// withPlan returns the timeline in which the plan's days have the plan's members, whatever was planned for them before.
func (t timeline) withPlan(plan protocol.RosterPlan) timeline {
	last := cmp.Or(plan.EffectiveTo, protocol.LastDate)
	next := slices.Clone(t[:t.find(plan.EffectiveFrom)+1])
	next = slices.DeleteFunc(next, func(s stage) bool { return s.from == plan.EffectiveFrom })

	deadlines := map[protocol.Text]*int32{} // the last one that each key had
	for i, date := range t.turningDates(plan) {
		old := t.on(date)
		for key, member := range old.members {
			deadlines[key] = member.DeadlineMinutes
		}
		s := plannedStage(plan, date, deadlines)
		s.whole = i == 0
		for key, by := range old.editedBy {
			if sameMember(old.member(key), s.member(key)) {
				s.editedBy[key] = by
			}
		}
		if s.whole || len(changesBetween(next[len(next)-1], s)) > 0 {
			next = append(next, s)
		}
	}
	if last == protocol.LastDate {
		return next
	}
	rest, resumed := t.splitAt(last.AddDays(1))
	rest[resumed].whole = true
	return append(next, rest[resumed:]...)
}

func plannedStage(plan protocol.RosterPlan, date protocol.Date, deadlines map[protocol.Text]*int32) stage {
	var members []protocol.Member
	for _, period := range plan.Periods {
		if period.Covers(date) {
			member := period.Member
			member.DeadlineMinutes = cmp.Or(member.DeadlineMinutes, deadlines[member.Key])
			members = append(members, member)
		}
	}
	return newStage(date, members)
}

// turningDates lists the plan's first day, and each of its later days on which either the plan or the timeline changes.
func (t timeline) turningDates(plan protocol.RosterPlan) []protocol.Date {
	dates := append(t.dates(), plan.EffectiveFrom)
	for _, period := range plan.Periods {
		dates = append(dates, period.From)
		if period.To != "" && period.To != protocol.LastDate {
			dates = append(dates, period.To.AddDays(1))
		}
	}
	last := cmp.Or(plan.EffectiveTo, protocol.LastDate)
	dates = slices.DeleteFunc(dates, func(date protocol.Date) bool { return date < plan.EffectiveFrom || date > last })
	slices.Sort(dates)
	return slices.Compact(dates)
}

func (t timeline) dates() []protocol.Date {
	dates := make([]protocol.Date, len(t))
	for i, s := range t {
		dates[i] = s.from
	}
	return dates
}

// comparePlans returns each run of days on which a key's terms differ in one way.
func comparePlans(old, next timeline) protocol.PlanOutcome {
	dates := append(old.dates(), next.dates()...)
	slices.Sort(dates)

	var outcome protocol.PlanOutcome
	running := map[string]int{} // by key, the index in Replaced of the run that reaches the date
	for _, date := range slices.Compact(dates) {
		if old.find(date) < 0 {
			outcome.Differs = true
			continue
		}
		continued := map[string]int{}
		for _, change := range changesBetween(old.on(date), next.on(date)) {
			i, runs := running[change.Key]
			if runs && sameMember(outcome.Replaced[i].Was, change.Was) && sameMember(outcome.Replaced[i].Now, change.Now) {
				delete(running, change.Key)
			} else {
				i = len(outcome.Replaced)
				change.From = date
				change.EditedBy = old.on(date).editedBy[protocol.Text(change.Key)]
				outcome.Replaced = append(outcome.Replaced, change)
			}
			continued[change.Key] = i
			outcome.Differs = true
		}
		for _, ended := range running {
			outcome.Replaced[ended].To = date.AddDays(-1)
		}
		running = continued
	}
	return outcome
}
