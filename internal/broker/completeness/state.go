package completeness

import (
	"slices"
	"time"

	"sverka/internal/protocol"
)

// state returns the one word for a day whose keys have been judged.
func (d *day) state(v protocol.Verdict, keys []protocol.KeyStatus) protocol.DayState {
	if v.Published != nil {
		return publishedState(v)
	}
	anyKey := func(state protocol.KeyState) bool {
		return slices.ContainsFunc(keys, func(k protocol.KeyStatus) bool { return k.State == state })
	}
	switch {
	case v.Ready && anyKey(protocol.KeyWaived):
		return protocol.DayReadyWaived
	case v.Ready:
		return protocol.DayReady
	case d.isPruned():
		return protocol.DayPruned
	case d.isBeforeStart():
		return protocol.DayBeforeStart
	case anyKey(protocol.KeyLate) && d.isSilent():
		return protocol.DayAbsent
	case anyKey(protocol.KeyLate):
		return protocol.DayLate
	case len(v.Stale) > 0:
		return protocol.DayMixed
	case len(v.Missing) == 0 && d.isSilent():
		return protocol.DaySilent
	case len(v.Received) > 0 && hasFaults(v):
		return protocol.DayBlocked
	}
	return protocol.DayExpected
}

// hasFaults says that waiting for the missing parts will not be enough. Until they come, a manifest cannot add up.
func hasFaults(v protocol.Verdict) bool {
	isFault := func(p protocol.DayProblem) bool {
		awaited := p.Check == protocol.CheckNotDelivered || p.Check == protocol.CheckTotal || p.Check == protocol.CheckNoManifest
		return p.FromProducer || !awaited || len(v.Missing) == 0
	}
	return len(v.Extra)+len(v.Duplicates) > 0 || slices.ContainsFunc(v.Problems, isFault)
}

func publishedState(v protocol.Verdict) protocol.DayState {
	switch {
	case len(v.Changed) > 0:
		return protocol.DayChanged
	case len(v.Missing)+len(v.Stale)+len(v.Extra) > 0:
		return protocol.DayRosterChanged
	case !v.Ready:
		return protocol.DayCheckFailed
	}
	return v.Published.State()
}

// isSilent says that the broker holds no trace of any delivery of the day.
func (d *day) isSilent() bool { return len(d.deliveries)+len(d.withdrawals) == 0 }

// isPruned says that the day had deliveries, and that retention has removed them all.
func (d *day) isPruned() bool { return d.lostDeliveries && len(d.deliveries) == 0 }

// isBeforeStart says that the day lies before the dataset was in use. Its first roster reaches back there all the same.
func (d *day) isBeforeStart() bool { return d.date.Before(d.start) && d.isSilent() }

// startDate returns the first day that was not yet due when the dataset was made, or an earlier one that has been used.
func (ds dataset) startDate(firstUsed time.Time) time.Time {
	start := dateIn(ds.zone, ds.created)
	dayBefore := start.AddDate(0, 0, -1)
	if ds.deadline(dayBefore, ds.DeadlineMinutes).After(ds.created) {
		start = dayBefore
	}
	if firstUsed.Before(start) {
		return firstUsed
	}
	return start
}

func (ds dataset) deadline(date time.Time, minutes int32) time.Time {
	return endOfDay(ds.zone, date).Add(time.Duration(minutes) * time.Minute)
}
