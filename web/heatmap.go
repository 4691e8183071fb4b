package web

import (
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

type heatView struct {
	scope  protocol.Scope
	counts protocol.PartitionCounts
	months protocol.Page[heatMonth]
	// elsewhere counts the days of other pages that are not all Match, and undated the partitions with no date that are not.
	elsewhere, undated int64
}

func (h console) partitionDays(c echo.Context, key protocol.LinkKey) (err error) {
	view := heatView{scope: scopeIn(c, key)}
	if view.counts, err = h.countPartitions(c, view.scope); err != nil {
		return err
	}
	days, err := h.Reconcile.Days(contextOf(c), view.scope)
	if err != nil {
		return err
	}
	all := heatMap(days.Items)
	if view.months, err = pageOfSlice(c, all); err != nil {
		return err
	}
	allDays, dated := countUnmatched(all)
	shownDays, _ := countUnmatched(view.months.Items)
	view.elsewhere = allDays - shownDays
	view.undated = unmatched(view.counts.Partitions) - dated
	return render(c, partitionDaysPage(view))
}

func unmatched(counts map[protocol.PartitionState]int64) int64 {
	return protocol.Total(counts) - counts[protocol.StateMatch]
}

func countUnmatched(months []heatMonth) (days, partitions int64) {
	for _, month := range months {
		for _, day := range month.days {
			if day != nil && unmatched(day.Partitions) > 0 {
				days++
				partitions += unmatched(day.Partitions)
			}
		}
	}
	return days, partitions
}

// heatMonth is a row of the heat map. A day with no partition is nil.
type heatMonth struct {
	first time.Time
	days  []*protocol.PartitionDay
}

// heatMap sorts days, given oldest first, into months, newest first. A silent month is drawn unless it is one of a long run.
func heatMap(days []protocol.PartitionDay) []heatMonth {
	const longestSilence = 3
	var months []heatMonth
	for i, day := range days {
		date, err := time.Parse(time.DateOnly, day.Date)
		if err != nil {
			continue // digits in a name that only look like a date
		}
		first := firstOfMonth(date)
		for len(months) == 0 || months[len(months)-1].first.Before(first) {
			next := first
			if n := len(months); n > 0 && !months[n-1].first.AddDate(0, longestSilence+1, 0).Before(first) {
				next = months[n-1].first.AddDate(0, 1, 0)
			}
			months = append(months, heatMonth{next, make([]*protocol.PartitionDay, lastOfMonth(next).Day())})
		}
		months[len(months)-1].days[date.Day()-1] = &days[i]
	}
	slices.Reverse(months)
	return months
}

// gravest is the state that a group of partitions is drawn in: one bad partition is never hidden by many good ones.
func gravest(counts map[protocol.PartitionState]int64) protocol.PartitionState {
	for _, state := range []protocol.PartitionState{
		protocol.StateMismatch, protocol.StateError, protocol.StateOverdue, protocol.StateNeedsItems, protocol.StateWaiting,
	} {
		if counts[state] > 0 {
			return state
		}
	}
	return protocol.StateMatch
}
