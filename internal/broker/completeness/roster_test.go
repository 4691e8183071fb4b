package completeness_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

var rosterSeeds = flag.Int("roster-seeds", 8, "how many histories of roster edits to try")

const (
	modelStart = protocol.Date("2026-03-22")
	modelDays  = 12 // The last stands for all later days, and nothing is dated there.
)

// terms are a member's owner, duty and deadline, as plain text.
type terms [3]string

func termsOf(m protocol.Member) terms {
	deadline := ""
	if m.DeadlineMinutes != nil {
		deadline = fmt.Sprint(*m.DeadlineMinutes)
	}
	return terms{m.Owner, fmt.Sprint(m.IsRequired()), deadline}
}

type modelDay = map[protocol.Text]terms

func modelDayOf(members []protocol.Member) modelDay {
	day := modelDay{}
	for _, m := range members {
		day[m.Key] = termsOf(m)
	}
	return day
}

// rosterModel writes out the roster of every day.
type rosterModel struct {
	days  [modelDays]modelDay
	whole [modelDays]bool
}

func (m *rosterModel) has(day int, key protocol.Text) bool {
	_, listed := m.days[day][key]
	return listed
}

// edit returns false for an edit that must be refused.
func (m *rosterModel) edit(action protocol.RosterAction, from int, member protocol.Member) bool {
	key := member.Key
	listed := m.has(from, key)
	if listed == (action == protocol.RosterAdd) {
		return false
	}
	present := m.days[from][key]
	var superseded [3]bool
	for day := from; day < modelDays && m.has(day, key) == listed; day++ {
		switch action {
		case protocol.RosterAdd:
			m.days[day][key] = termsOf(member)
		case protocol.RosterRemove:
			delete(m.days[day], key)
		case protocol.RosterUpdate:
			next := m.days[day][key]
			for field := range next {
				superseded[field] = superseded[field] || next[field] != present[field]
				if !superseded[field] {
					next[field] = termsOf(member)[field]
				}
			}
			m.days[day][key] = next
		}
	}
	return true
}

func (m *rosterModel) put(from int, members []protocol.Member) {
	old := m.days
	m.days[from] = modelDayOf(members)
	m.whole[from] = true
	for day := from + 1; day < modelDays && !m.whole[day]; day++ {
		m.days[day] = maps.Clone(m.days[day-1])
		for key := range old[day-1] {
			if _, stays := old[day][key]; !stays {
				delete(m.days[day], key)
			}
		}
		for key, now := range old[day] {
			was, stayed := old[day-1][key]
			if !stayed {
				m.days[day][key] = now
			} else if next, listed := m.days[day][key]; listed {
				for field := range next {
					if was[field] != now[field] {
						next[field] = now[field]
					}
				}
				m.days[day][key] = next
			}
		}
	}
}

// plan returns how many days of single keys it changed.
func (m *rosterModel) plan(from, to int, periods []protocol.RosterPeriod) (changed int) {
	deadlines := map[protocol.Text]string{}
	for day := from; day <= to; day++ {
		old := m.days[day]
		for key, was := range old {
			deadlines[key] = was[2]
		}
		m.days[day] = modelDay{}
		for _, period := range periods {
			if date := modelStart.AddDays(day); period.From <= date && date <= period.To {
				next := termsOf(period.Member)
				next[2] = deadlines[period.Member.Key]
				m.days[day][period.Member.Key] = next
			}
		}
		for _, key := range modelKeys {
			if old[key] != m.days[day][key] {
				changed++
			}
		}
	}
	if changed > 0 {
		clear(m.whole[from : to+1])
		m.whole[from] = true
		if to+1 < modelDays {
			m.whole[to+1] = true
		}
	}
	return changed
}

var modelKeys = []protocol.Text{"A", "B", "C"}

// rosterHistory makes the same random changes to a real broker and to the model.
type rosterHistory struct {
	shops
	random *rand.Rand
	model  rosterModel
}

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

func (h *rosterHistory) member(key protocol.Text) protocol.Member {
	return protocol.Member{
		Key: key, Owner: pick(h.random, "", "north", "south"),
		Required: pick(h.random, nil, new(true), new(false)), DeadlineMinutes: pick(h.random, nil, new(int32(0)), new(int32(90))),
	}
}

func (h *rosterHistory) edit(day int) {
	action := pick(h.random, protocol.RosterAdd, protocol.RosterUpdate, protocol.RosterRemove)
	edit := protocol.RosterEdit{Action: action, EffectiveFrom: modelStart.AddDays(day), Members: []protocol.Member{h.member(pick(h.random, modelKeys...))}}
	want := http.StatusConflict
	if h.model.edit(action, day, edit.Members[0]) {
		want = http.StatusOK
	}
	require.Equal(h.t, want, h.broker.Do(h.t, http.MethodPost, h.path+"/roster/edits", edit).Status)
}

func (h *rosterHistory) put(day int) {
	listed := []protocol.Member{h.member("C"), h.member(pick(h.random, modelKeys[:2]...))}
	h.model.put(day, listed)
	h.roster(modelStart.AddDays(day), listed...)
}

func (h *rosterHistory) plan(from int) {
	plan := protocol.RosterPlan{EffectiveFrom: modelStart.AddDays(from)}
	to := pick(h.random, from, modelDays-1)
	if to == from {
		plan.EffectiveTo = plan.EffectiveFrom
	}
	for _, key := range modelKeys {
		first := h.random.IntN(modelDays / 2)
		last := pick(h.random, modelStart.AddDays(first+h.random.IntN(modelDays/2)), protocol.LastDate)
		period := protocol.RosterPeriod{Member: h.member(key), From: modelStart.AddDays(first), To: last}
		period.Member.DeadlineMinutes = nil
		plan.Periods = append(plan.Periods, period)
	}
	outcome := brokertest.Call[protocol.PlanOutcome](h.t, h.broker, http.MethodPut, h.path+"/roster/plan", plan)
	named := 0
	for _, change := range outcome.Replaced {
		for day := range modelDays {
			if (protocol.RosterPeriod{From: change.From, To: change.To}).Covers(modelStart.AddDays(day)) {
				named++
			}
		}
	}
	require.Equal(h.t, h.model.plan(from, to, plan.Periods), named, "all that was replaced is named, and nothing else")
}

// mustMatch holds both the verdicts and the changes ahead to the model.
func (h *rosterHistory) mustMatch() {
	query := fmt.Sprintf("%s/days?from=%s&to=%s", h.path, modelStart, modelStart.AddDays(modelDays-1))
	verdicts := brokertest.Call[protocol.Page[protocol.Verdict]](h.t, h.broker, http.MethodGet, query, nil).Items
	outlook := brokertest.Call[protocol.RosterOutlook](h.t, h.broker, http.MethodGet, h.path+"/roster?date="+string(modelStart), nil)
	got := modelDayOf(outlook.Members)
	for day, want := range h.model.days {
		for _, change := range outlook.Ahead {
			if change.From != modelStart.AddDays(day) {
				continue
			}
			delete(got, protocol.Text(change.Key))
			if change.Now != nil {
				got[change.Now.Key] = termsOf(*change.Now)
			}
		}
		require.Equal(h.t, want, got, "day %d", day)
		var owed []string
		for key, member := range want {
			if member[1] == "true" {
				owed = append(owed, string(key))
			}
		}
		require.ElementsMatch(h.t, owed, verdicts[day].Missing, "day %d", day)
	}
}

func TestRosterChangesInAnyOrderMatchAPlainModel(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	for seed := range *rosterSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := rosterHistory{shops: newShops(t, broker, "AB", nil), random: rand.New(rand.NewPCG(uint64(seed), 0))}
			for day := range h.model.days {
				h.model.days[day] = modelDayOf(members("AB"))
			}
			for range 30 {
				change := pick(h.random, h.edit, h.edit, h.edit, h.edit, h.edit, h.edit, h.put, h.plan)
				change(h.random.IntN(modelDays - 2))
				h.mustMatch()
			}
		})
	}
}

func (s shops) edit(action protocol.RosterAction, from protocol.Date, members ...protocol.Member) {
	s.t.Helper()
	edit := protocol.RosterEdit{Action: action, EffectiveFrom: from, Members: members}
	brokertest.Call[protocol.RosterOutlook](s.t, s.broker, http.MethodPost, s.path+"/roster/edits", edit)
}

func (s shops) outlook() protocol.RosterOutlook {
	s.t.Helper()
	return brokertest.Call[protocol.RosterOutlook](s.t, s.broker, http.MethodGet, s.path+"/roster?date="+s.date, nil)
}

func TestRosterEdits(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)

	t.Run("later days follow an earlier edit", func(t *testing.T) {
		s := newShops(t, broker, "ABC", nil)
		s.edit(protocol.RosterAdd, "2026-03-28", members("D")...)
		s.edit(protocol.RosterRemove, "2026-03-26", members("C")...)
		s.edit(protocol.RosterAdd, "2026-03-24", members("E")...)
		require.Equal(t, []string{"A", "B", "D", "E"}, s.on("2026-03-28").verdict().Expected)
		ahead := s.on("2026-03-25").outlook().Ahead
		require.Len(t, ahead, 2)
		require.NotEmpty(t, ahead[0].EditedBy)
	})
	t.Run("a whole roster holds until the next whole one", func(t *testing.T) {
		s := newShops(t, broker, "A", nil)
		s.roster("2026-03-28", members("CB")...)
		s.roster("2026-03-26", members("D")...)
		require.Equal(t, []string{"D"}, s.on("2026-03-27").verdict().Expected)
		require.Equal(t, members("CB"), brokertest.Call[protocol.Roster](t, broker, http.MethodGet, s.day("/roster"), nil).Members)
	})
	t.Run("one key that cannot be added stops them all", func(t *testing.T) {
		s := newShops(t, broker, "B", nil)
		edit := protocol.RosterEdit{Action: protocol.RosterAdd, EffectiveFrom: pastDay, Members: members("AB")}
		require.Contains(t, broker.Refused(t, http.StatusConflict, http.MethodPost, s.path+"/roster/edits", edit), `"B" is already`)
		require.Equal(t, members("B"), s.outlook().Members)
	})
	t.Run("an update never overwrites one that its editor did not see", func(t *testing.T) {
		s := newShops(t, broker, "A", nil)
		update := func(member protocol.Member) int {
			edit := protocol.RosterEdit{Action: protocol.RosterUpdate, EffectiveFrom: pastDay, Was: &members("A")[0], Members: []protocol.Member{member}}
			return broker.Do(t, http.MethodPost, s.path+"/roster/edits", edit).Status
		}
		require.Equal(t, http.StatusOK, update(protocol.Member{Key: "A", Owner: "north"}))
		require.Equal(t, http.StatusOK, update(protocol.Member{Key: "A", Required: new(false)}))
		require.Equal(t, http.StatusConflict, update(protocol.Member{Key: "A", Owner: "south"}))
		require.Equal(t, []protocol.Member{{Key: "A", Owner: "north", Required: new(false)}}, s.outlook().Members)
	})
	t.Run("edits made at once all stand", func(t *testing.T) {
		const keys = "BCDEFGHIJK"
		s := newShops(t, broker, "A", nil)
		var editors errgroup.Group
		for i, member := range members(keys) {
			editors.Go(func() error {
				edit := protocol.RosterEdit{Action: protocol.RosterAdd, EffectiveFrom: modelStart.AddDays(i % 3), Members: []protocol.Member{member}}
				_, err := broker.Services.Completeness.EditRoster(t.Context(), t.Name(), edit, "test")
				return err
			})
		}
		require.NoError(t, editors.Wait())
		require.Equal(t, members("A"+keys), s.outlook().Members)
	})
}
