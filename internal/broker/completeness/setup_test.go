package completeness_test

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

const pastDay = "2026-03-29"

type fields = map[string]any

// shops is a client of one day of a dataset on a real broker.
type shops struct {
	t      *testing.T
	broker *brokertest.Server
	path   string
	date   string
}

// newShops makes a dataset, named for the test, whose roster has a key for each letter.
func newShops(t *testing.T, broker *brokertest.Server, keys string, settings fields) shops {
	t.Helper()
	s := shops{t: t, broker: broker, path: "/datasets/" + urlName(t), date: pastDay}
	brokertest.Call[protocol.Dataset](t, broker, http.MethodPut, s.path, settings)
	if keys != "" {
		s.roster("", members(keys)...)
	}
	return s
}

func urlName(t *testing.T) string { return url.PathEscape(t.Name()) }

func members(keys string) []protocol.Member {
	var listed []protocol.Member
	for _, key := range keys {
		listed = append(listed, protocol.Member{Key: protocol.Text(key)})
	}
	return listed
}

func (s shops) on(date string) shops {
	s.date = date
	return s
}

func (s shops) day(tail string) string { return s.path + "/days/" + s.date + tail }

func (s shops) roster(from protocol.Date, members ...protocol.Member) {
	s.t.Helper()
	brokertest.Call[protocol.Roster](s.t, s.broker, http.MethodPut, s.path+"/roster", protocol.Roster{EffectiveFrom: from, Members: members})
}

// deliver sends a one-row part for each letter, and gives the last verdict.
func (s shops) deliver(keys, snapshot string, more fields) (verdict protocol.Verdict) {
	s.t.Helper()
	for _, key := range keys {
		part := fields{"key": string(key), "snapshot_id": snapshot, "count": 1}
		maps.Copy(part, more)
		verdict = brokertest.Call[protocol.Receipt](s.t, s.broker, http.MethodPost, s.day("/parts"), part).Verdict
	}
	return verdict
}

func (s shops) call(method, tail string, body any) protocol.Verdict {
	s.t.Helper()
	return brokertest.Call[protocol.Verdict](s.t, s.broker, method, s.day(tail), body)
}

func (s shops) verdict() protocol.Verdict {
	s.t.Helper()
	return s.call(http.MethodGet, "", nil)
}

func (s shops) publish(choice any) protocol.Publication {
	s.t.Helper()
	return brokertest.Call[protocol.Publication](s.t, s.broker, http.MethodPost, s.day("/publish"), choice)
}

func (s shops) current() protocol.Publication {
	s.t.Helper()
	return brokertest.Call[protocol.Publication](s.t, s.broker, http.MethodGet, s.path+"/current", nil)
}

// faults spells out all that blocks a verdict, such as "missing C" or "count A".
func faults(v protocol.Verdict) []string {
	var found []string
	for name, keys := range map[string][]string{"missing": v.Missing, "stale": v.Stale, "extra": v.Extra, "duplicate": v.Duplicates} {
		for _, key := range keys {
			found = append(found, name+" "+key)
		}
	}
	for _, p := range v.Problems {
		found = append(found, strings.TrimSpace(p.Check+" "+*cmp.Or(p.Key, new(""))))
	}
	return found
}

// mustBeBlockedBy asserts exactly these faults; with none, that the day is ready.
func mustBeBlockedBy(t *testing.T, v protocol.Verdict, want ...string) {
	t.Helper()
	require.ElementsMatch(t, want, faults(v))
	require.Equal(t, len(want) == 0, v.Ready)
}
