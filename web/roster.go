package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

type rosterView struct {
	dataset protocol.Dataset
	// key has the date whose roster is shown, which is also the date from which a change holds.
	key     protocol.DayKey
	roster  protocol.Roster
	members protocol.Page[protocol.Member]
	// edited fills the form. It has no key when the form adds members.
	edited protocol.Member
}

func (h console) loadRoster(c echo.Context, key protocol.DayKey) (view rosterView, err error) {
	if view.dataset, err = h.Completeness.Dataset(contextOf(c), key.Dataset); err != nil {
		return view, err
	}
	view.key = protocol.DayKey{Dataset: key.Dataset, Date: cmp.Or(key.Date, view.dataset.Today)}
	view.roster, err = h.Completeness.Roster(contextOf(c), view.key)
	if protocol.StatusOf(err) == http.StatusNotFound {
		return view, nil
	}
	return view, err
}

func (h console) roster(c echo.Context, key protocol.DayKey) error {
	view, err := h.loadRoster(c, key)
	if err != nil {
		return err
	}
	var found []protocol.Member
	for _, m := range view.roster.Members {
		if string(m.Key) == c.QueryParam("key") {
			view.edited = m
		}
		if search := c.QueryParam("search"); mentions(string(m.Key), search) || mentions(m.Owner, search) {
			found = append(found, m)
		}
	}
	if view.members, err = pageOfSlice(c, found); err != nil {
		return err
	}
	return render(c, rosterPage(view))
}

// saveMembers gives the form's terms to the key in the URL, or else to each key that the form lists.
func (h console) saveMembers(c echo.Context, key protocol.DayKey) error {
	return h.changeRoster(c, key, func(members []protocol.Member) ([]protocol.Member, error) {
		terms := protocol.Member{Owner: strings.TrimSpace(c.FormValue("owner")), Required: new(c.FormValue("required") != "false")}
		if field := c.FormValue("deadline_minutes"); field != "" {
			minutes, err := strconv.ParseInt(field, 10, 32)
			if err != nil {
				return nil, refuse(http.StatusUnprocessableEntity, "refused.minutes")
			}
			terms.DeadlineMinutes = new(int32(minutes))
		}
		keys := linesOf(c.FormValue("keys"))
		if edited := c.QueryParam("key"); edited != "" {
			keys = []string{edited}
		}
		if len(keys) == 0 {
			return nil, refuse(http.StatusUnprocessableEntity, "refused.no_keys")
		}
		members = without(members, keys)
		for _, key := range keys {
			terms.Key = protocol.Text(key)
			members = append(members, terms)
		}
		return members, nil
	})
}

func (h console) removeMember(c echo.Context, key protocol.DayKey) error {
	return h.changeRoster(c, key, func(members []protocol.Member) ([]protocol.Member, error) {
		return without(members, []string{c.QueryParam("key")}), nil
	})
}

// changeRoster stores a new snapshot that holds from the day shown, so the duties of earlier days stand.
func (h console) changeRoster(c echo.Context, key protocol.DayKey, change func([]protocol.Member) ([]protocol.Member, error)) error {
	view, err := h.loadRoster(c, key)
	if err != nil {
		return err
	}
	roster := protocol.Roster{EffectiveFrom: view.key.Date}
	if roster.Members, err = change(view.roster.Members); err == nil {
		slices.SortFunc(roster.Members, func(a, b protocol.Member) int { return cmp.Compare(a.Key, b.Key) })
		_, err = h.Completeness.PutRoster(contextOf(c), key.Dataset, roster)
	}
	if err != nil {
		return sendBack(c, err, datasetAt("/roster", key), func() error { return h.roster(c, key) })
	}
	return done(c, datasetAt("/roster", key), "done.saved")
}

// without drops the members whose keys are among the sorted keys.
func without(members []protocol.Member, keys []string) []protocol.Member {
	return slices.DeleteFunc(members, func(m protocol.Member) bool {
		_, found := slices.BinarySearch(keys, string(m.Key))
		return found
	})
}

// linesOf gives the distinct lines that are not blank, trimmed and sorted.
func linesOf(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
