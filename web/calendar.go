package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// keyStates are in the order of the day's list: what needs a person comes first.
var keyStates = []protocol.KeyState{
	protocol.KeyLate, protocol.KeyDuplicate, protocol.KeyExtra, protocol.KeyStale, protocol.KeyProblem, protocol.KeyMissing,
	protocol.KeyUnrecorded, protocol.KeyWaived, protocol.KeyOptionalMissing, protocol.KeyEmpty, protocol.KeyReceived,
}

// dayStates are in the order of a legend.
var dayStates = []protocol.DayState{
	protocol.DayPublished, protocol.DayPublishedWaived, protocol.DayChanged, protocol.DayRosterChanged, protocol.DayCheckFailed,
	protocol.DayReady, protocol.DayReadyWaived, protocol.DayExpected, protocol.DayBlocked, protocol.DayMixed, protocol.DayLate,
	protocol.DayAbsent, protocol.DaySilent, protocol.DayPruned, protocol.DayBeforeStart,
}

type calendarView struct {
	dataset protocol.Dataset
	month   time.Time
	// days run from the first of the month, and stop at today.
	days []protocol.DayOverview
	keys protocol.Page[keyRow]
}

// keyRow is one key's state on each of the days; it is empty where the key was neither expected nor delivered.
type keyRow struct {
	key, owner string
	states     []protocol.KeyState
}

func (h console) calendar(c echo.Context, key protocol.DayKey) (err error) {
	var view calendarView
	if view.dataset, err = h.Completeness.Dataset(contextOf(c), key.Dataset); err != nil {
		return err
	}
	shown, err := cmp.Or(key.Date, view.dataset.Today).Parse("date")
	if err != nil {
		return err
	}
	view.month = firstOfMonth(shown)
	days := protocol.DayRange{From: protocol.DateOf(view.month), To: min(protocol.DateOf(lastOfMonth(shown)), view.dataset.Today)}
	if days.From <= days.To {
		page, err := h.Completeness.Grid(contextOf(c), key.Dataset, days)
		if err != nil {
			return err
		}
		view.days = page.Items
	}
	if view.keys, err = pageOfSlice(c, keyRows(view.days, c.QueryParam("search"))); err != nil {
		return err
	}
	return render(c, calendarPage(view))
}

func keyRows(days []protocol.DayOverview, search string) []keyRow {
	rows := map[string]keyRow{}
	for i, day := range days {
		for _, k := range day.Keys {
			row, known := rows[k.Key]
			if !known {
				row = keyRow{key: k.Key, states: make([]protocol.KeyState, len(days))}
			}
			row.owner, row.states[i] = cmp.Or(k.Owner, row.owner), k.State
			rows[k.Key] = row
		}
	}
	maps.DeleteFunc(rows, func(_ string, row keyRow) bool { return !mentions(row.key, search) && !mentions(row.owner, search) })
	return slices.SortedFunc(maps.Values(rows), func(a, b keyRow) int { return cmp.Compare(a.key, b.key) })
}

// statesOf lists the states that the days have.
func statesOf(days []protocol.DayOverview) []string {
	return stringsOf(slices.DeleteFunc(slices.Clone(dayStates), func(state protocol.DayState) bool {
		return !slices.ContainsFunc(days, func(day protocol.DayOverview) bool { return day.Verdict.State == state })
	}))
}

// isRecorded says that the broker knows what came on the day, so that its counts mean something.
func isRecorded(v protocol.Verdict) bool {
	return v.State != protocol.DayPruned && v.State != protocol.DayBeforeStart
}

func firstOfMonth(day time.Time) time.Time { return day.AddDate(0, 0, 1-day.Day()) }

func lastOfMonth(day time.Time) time.Time { return firstOfMonth(day).AddDate(0, 1, -1) }

// daysSinceMonday is how many cells of a calendar's first row stay blank.
func daysSinceMonday(day time.Time) int { return (int(day.Weekday()) + 6) % 7 }

func dayOfMonth(date protocol.Date) string {
	return strings.TrimPrefix(string(date[len(date)-2:]), "0")
}
