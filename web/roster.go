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
	protocol.RosterOutlook
	dataset protocol.Dataset
	// key has the date whose roster is shown, which the forms offer as the date of a change.
	key     protocol.DayKey
	members protocol.Page[protocol.Member]
	ahead   []protocol.RosterChange
	// edited fills the form. It has no key when the form adds members.
	edited protocol.Member
}

// mostAhead bounds the list of changes ahead. A search, or a later date, shows the rest.
const mostAhead = 30

func (h console) roster(c echo.Context, key protocol.DayKey) (err error) {
	var view rosterView
	if view.dataset, err = h.Completeness.Dataset(contextOf(c), key.Dataset); err != nil {
		return err
	}
	if view.RosterOutlook, err = h.Completeness.Outlook(contextOf(c), key); err != nil {
		return err
	}
	view.key = protocol.DayKey{Dataset: key.Dataset, Date: view.Date}
	search := c.QueryParam("search")
	sought := func(m protocol.Member) bool { return mentions(string(m.Key), search) || mentions(m.Owner, search) }
	var found []protocol.Member
	for _, m := range view.Members {
		if string(m.Key) == c.QueryParam("key") {
			view.edited = m
		}
		if sought(m) {
			found = append(found, m)
		}
	}
	for _, change := range view.Ahead {
		if sought(valueOf(change.Was)) || sought(valueOf(change.Now)) {
			view.ahead = append(view.ahead, change)
		}
	}
	if view.members, err = pageOfSlice(c, found); err != nil {
		return err
	}
	return render(c, rosterPage(view))
}

// saveMembers gives the form's terms to the key in the URL, or else adds each key that the form lists.
func (h console) saveMembers(c echo.Context, key protocol.DayKey) error {
	edit, err := editIn(c)
	if err != nil {
		return h.backToRoster(c, key, err)
	}
	return h.editRoster(c, key, edit)
}

func editIn(c echo.Context) (protocol.RosterEdit, error) {
	edit := protocol.RosterEdit{Action: protocol.RosterAdd}
	keys := linesOf(c.FormValue("keys"))
	if edited := c.QueryParam("key"); edited != "" {
		was, err := memberIn(c, "was_", edited)
		if err != nil {
			return edit, err
		}
		edit = protocol.RosterEdit{Action: protocol.RosterUpdate, Was: &was}
		keys = []string{edited}
	}
	if len(keys) == 0 {
		return edit, refuse(http.StatusUnprocessableEntity, "refused.no_keys")
	}
	if len(keys) > protocol.MaxMembers || len(keys)*len(c.FormValue("owner")) > maxFormBytes { // the one owner is stored for each key
		return edit, refuse(http.StatusRequestEntityTooLarge, "refused.unreadable")
	}
	for _, key := range keys {
		member, err := memberIn(c, "", key)
		if err != nil {
			return edit, err
		}
		// An owner that was stored with outer spaces, and left alone, is no edit.
		if edit.Was == nil || member.Owner != edit.Was.Owner {
			member.Owner = strings.TrimSpace(member.Owner)
		}
		edit.Members = append(edit.Members, member)
	}
	return edit, nil
}

// memberIn reads the form's fields whose names have the prefix.
func memberIn(c echo.Context, prefix, key string) (protocol.Member, error) {
	member := protocol.Member{
		Key:      protocol.Text(key),
		Owner:    c.FormValue(prefix + "owner"),
		Required: new(c.FormValue(prefix+"required") != "false"),
	}
	if field := c.FormValue(prefix + "deadline_minutes"); field != "" {
		minutes, err := strconv.ParseInt(field, 10, 32)
		if err != nil {
			return member, refuse(http.StatusUnprocessableEntity, "refused.minutes")
		}
		member.DeadlineMinutes = new(int32(minutes))
	}
	return member, nil
}

func (h console) removeMember(c echo.Context, key protocol.DayKey) error {
	member := protocol.Member{Key: protocol.Text(c.QueryParam("key"))}
	return h.editRoster(c, key, protocol.RosterEdit{Action: protocol.RosterRemove, Members: []protocol.Member{member}})
}

// editRoster makes the edit from the form's own date, and then shows that day.
func (h console) editRoster(c echo.Context, key protocol.DayKey, edit protocol.RosterEdit) error {
	edit.EffectiveFrom = cmp.Or(protocol.Date(c.FormValue("effective_from")), key.Date)
	outlook, err := h.Completeness.EditRoster(contextOf(c), key.Dataset, edit, who(c).Name)
	if err != nil {
		return h.backToRoster(c, key, err)
	}
	return done(c, rosterAt(key.Dataset, outlook.Date), "done.saved")
}

func (h console) backToRoster(c echo.Context, key protocol.DayKey, err error) error {
	return sendBack(c, err, datasetAt("/roster", key), func() error { return h.roster(c, key) })
}

func rosterAt(dataset string, date protocol.Date) address {
	return datasetAt("/roster", protocol.DayKey{Dataset: dataset, Date: date})
}

// deadlineField is a member's own deadline as a form holds it.
func deadlineField(m protocol.Member) string {
	if m.DeadlineMinutes == nil {
		return ""
	}
	return digits(*m.DeadlineMinutes)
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
