package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

func dayAt(dataset string, date protocol.Date) address {
	return datasetAt("/day", protocol.DayKey{Dataset: dataset, Date: date})
}

type dayView struct {
	protocol.DayDetail
	key    protocol.DayKey
	date   time.Time
	zone   *time.Location
	counts map[protocol.KeyState]int
	rows   protocol.Page[dayRow]
}

// dayRow is all that the day holds for one key.
type dayRow struct {
	protocol.KeyStatus
	deliveries []protocol.Delivery
	declared   *protocol.ManifestPart
	waiver     *protocol.Waiver
}

// owed says that the key is required and not in the set.
func (r dayRow) owed() bool {
	return r.State == protocol.KeyLate || r.State == protocol.KeyMissing || r.State == protocol.KeyStale
}

// blocksByAbsence says that a waiver would help: the key is owed, or is optional but listed in the manifest.
func (r dayRow) blocksByAbsence() bool {
	return r.owed() || r.State == protocol.KeyProblem && r.Count == nil
}

// delivered is the key's number of rows, unless it has no single part or that part could not be counted.
func (v dayView) delivered(row dayRow) *int64 {
	unreadable := func(d protocol.Delivery) bool {
		return d.HasProblem(protocol.CheckUnreadable) && slices.Contains(v.InSet, d.DeliveryID)
	}
	if row.State == protocol.KeyDuplicate || slices.ContainsFunc(row.deliveries, unreadable) {
		return nil
	}
	return row.Count
}

func (h console) day(c echo.Context, key protocol.DayKey) (err error) {
	view := dayView{key: key, counts: map[protocol.KeyState]int{}}
	if view.date, err = key.Date.Parse("date"); err != nil {
		return err
	}
	if view.DayDetail, err = h.Completeness.Detail(contextOf(c), key, setIn(c)); err != nil {
		return err
	}
	if view.zone, err = time.LoadLocation(view.Dataset.Timezone); err != nil {
		return err
	}
	for _, k := range view.Keys {
		view.counts[k.State]++
	}
	if view.rows, err = pageOfSlice(c, dayRows(view.DayDetail, protocol.KeyState(c.QueryParam("state")))); err != nil {
		return err
	}
	return render(c, dayPage(view))
}

func setIn(c echo.Context) protocol.SetChoice {
	choice := protocol.SetChoice{SnapshotID: protocol.Text(c.QueryParam("snapshot_id"))}
	if version, err := strconv.ParseInt(c.QueryParam("close_version"), 10, 64); err == nil {
		choice.CloseVersion = &version
	}
	return choice
}

// dayRows joins the day's lists by key, gravest first. only, unless empty, picks one state.
func dayRows(d protocol.DayDetail, only protocol.KeyState) []dayRow {
	rows := make([]dayRow, len(d.Keys))
	byKey := make(map[string]*dayRow, len(rows))
	for i, k := range d.Keys {
		rows[i].KeyStatus, byKey[k.Key] = k, &rows[i]
	}
	for _, delivery := range d.Deliveries {
		if row := byKey[string(delivery.Key)]; row != nil {
			row.deliveries = append(row.deliveries, delivery)
		}
	}
	for _, part := range valueOf(d.Manifest).Parts {
		if row := byKey[string(part.Key)]; row != nil {
			row.declared = &part
		}
	}
	for _, waiver := range d.Waivers {
		if row := byKey[waiver.Key]; row != nil {
			row.waiver = &waiver
		}
	}
	rows = slices.DeleteFunc(rows, func(row dayRow) bool { return only != "" && row.State != only })
	slices.SortStableFunc(rows, func(a, b dayRow) int { return slices.Index(keyStates, a.State) - slices.Index(keyStates, b.State) })
	return rows
}

// shownSet adds to a the set that the page judged, so that a form never acts on a newer one.
func (v dayView) shownSet(a address) address {
	switch {
	case v.Dataset.SetBy == protocol.BySnapshot:
		return a.with("snapshot_id", valueOf(v.Verdict.SnapshotID))
	case v.Dataset.SetBy == protocol.ByCloseVersion && v.Verdict.CloseVersion != nil:
		return a.with("close_version", digits(*v.Verdict.CloseVersion))
	}
	return a
}

// lateOwner is someone to call, with their late keys.
type lateOwner struct {
	owner string
	keys  []string
	since time.Time
}

// lateOwners leaves out keys that came in another set, and days of which there is no record.
func lateOwners(day protocol.DayOverview) []lateOwner {
	states := make(map[string]protocol.KeyState, len(day.Keys))
	for _, k := range day.Keys {
		states[k.Key] = k.State
	}
	byOwner := slices.DeleteFunc(slices.Clone(day.Verdict.Late), func(part protocol.LatePart) bool { return states[part.Key] != protocol.KeyLate })
	slices.SortStableFunc(byOwner, func(a, b protocol.LatePart) int {
		return cmp.Or(cmp.Compare(valueOf(a.Owner), valueOf(b.Owner)), a.Deadline.Compare(b.Deadline))
	})
	var owners []lateOwner
	for _, part := range byOwner {
		if n := len(owners); n == 0 || owners[n-1].owner != valueOf(part.Owner) {
			owners = append(owners, lateOwner{owner: valueOf(part.Owner), since: part.Deadline})
		}
		owners[len(owners)-1].keys = append(owners[len(owners)-1].keys, part.Key)
	}
	return owners
}

func (h console) publish(c echo.Context, key protocol.DayKey) error {
	request := protocol.PublishRequest{SetChoice: setIn(c), SetHash: c.QueryParam("set_hash")}
	_, err := h.Completeness.Publish(contextOf(c), key, request, who(c).Name)
	if notReady, ok := errors.AsType[*protocol.NotReady](err); ok {
		err = &refusal{status: http.StatusConflict, message: "refused.not_ready", detail: notReady.Detail}
	}
	return h.backToDay(c, key, err, "done.published")
}

func (h console) waive(c echo.Context, key protocol.DayKey) error {
	_, err := h.Completeness.Waive(contextOf(c), key, c.QueryParam("key"), c.FormValue("reason"), who(c).Name)
	return h.backToDay(c, key, err, "done.waived")
}

func (h console) unwaive(c echo.Context, key protocol.DayKey) error {
	_, err := h.Completeness.Unwaive(contextOf(c), key, c.QueryParam("key"))
	return h.backToDay(c, key, err, "done.unwaived")
}

func (h console) withdraw(c echo.Context, key protocol.DayKey) error {
	_, err := h.Completeness.Withdraw(contextOf(c), key, c.QueryParam("delivery"), who(c).Name)
	return h.backToDay(c, key, err, "done.withdrawn")
}

func (h console) restore(c echo.Context, key protocol.DayKey) error {
	_, err := h.Completeness.Restore(contextOf(c), key, c.QueryParam("delivery"))
	return h.backToDay(c, key, err, "done.restored")
}

func (h console) withdrawManifest(c echo.Context, key protocol.DayKey) error {
	_, err := h.Completeness.WithdrawManifest(contextOf(c), key, setIn(c))
	return h.backToDay(c, key, err, "done.manifest_withdrawn")
}

func (h console) backToDay(c echo.Context, key protocol.DayKey, err error, notice string) error {
	if err != nil {
		return sendBack(c, err, datasetAt("/day", key), func() error { return h.day(c, key) })
	}
	return done(c, datasetAt("/day", key), notice)
}
