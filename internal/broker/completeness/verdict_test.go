package completeness_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestVerdicts(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)

	t.Run("three parts are not three shops", func(t *testing.T) {
		mustBeBlockedBy(t, newShops(t, broker, "ABC", nil).deliver("AAB", "s1", nil), "missing C", "duplicate A")
	})
	t.Run("a day without sales is whole and a silent day is not", func(t *testing.T) {
		s := newShops(t, broker, "", nil)
		s.roster("", protocol.Member{Key: "A", Required: new(false)})
		require.False(t, s.verdict().Ready)
		v := s.deliver("A", "s1", fields{"count": 0})
		mustBeBlockedBy(t, v)
		require.Equal(t, []string{"A"}, v.Empty)
	})
	t.Run("a lost or unfinished part is missing", func(t *testing.T) {
		s := newShops(t, broker, "ABC", nil)
		s.deliver("A", "s1", nil)
		mustBeBlockedBy(t, s.deliver("B", "s1", fields{"status": "writing"}), "missing B", "missing C")
	})
	t.Run("a resend is a retry only under its own id", func(t *testing.T) {
		s := newShops(t, broker, "AB", nil)
		mustBeBlockedBy(t, s.deliver("AA", "s1", fields{"delivery_id": "a/1"}), "missing B")
		s.broker.Refused(t, http.StatusConflict, http.MethodPost, s.day("/parts"), fields{"key": "B", "snapshot_id": "s1", "count": 1, "delivery_id": "a/1"})
		mustBeBlockedBy(t, s.deliver("AB", "s1", nil), "duplicate A")
		mustBeBlockedBy(t, s.call(http.MethodDelete, "/parts/a%2F1", nil))
	})
	t.Run("an extra shop", func(t *testing.T) {
		v := newShops(t, broker, "AB", nil).deliver("ABD", "s1", nil)
		mustBeBlockedBy(t, v, "extra D")
		require.Equal(t, protocol.Coverage{Expected: 2, Received: 2}, v.Coverage)
	})
	t.Run("snapshots never mix and a straggler brings no old one back", func(t *testing.T) {
		s := newShops(t, broker, "ABC", nil)
		s.deliver("AB", "s1", nil)
		mustBeBlockedBy(t, s.deliver("A", "s2", nil), "stale B", "missing C")
		mustBeBlockedBy(t, s.deliver("C", "s1", nil), "stale B", "stale C")
		mustBeBlockedBy(t, s.call(http.MethodGet, "?snapshot_id=s1", nil))
	})
	t.Run("close versions compare as numbers", func(t *testing.T) {
		s := newShops(t, broker, "AB", fields{"set_by": "close_version"})
		s.deliver("A", "a2", fields{"close_version": 10})
		mustBeBlockedBy(t, s.deliver("AB", "old", fields{"close_version": 9}), "stale B")
		s.deliver("B", "b1", fields{"close_version": 10})
		s.call(http.MethodPut, "/manifest", `{"snapshot_id": "m", "close_version": 10, "parts": [{"key": "A"}, {"key": "B", "count": 2}]}`)
		mustBeBlockedBy(t, s.verdict(), "count B")
		mustBeBlockedBy(t, s.deliver("B", "b2", fields{"close_version": 10, "count": 2}))
		mustBeBlockedBy(t, s.call(http.MethodGet, "?close_version=9", nil))
	})
	t.Run("members that export on their own", func(t *testing.T) {
		s := newShops(t, broker, "AB", fields{"set_by": "latest"})
		s.deliver("AB", "s1", nil)
		v := s.deliver("A", "s2", nil)
		mustBeBlockedBy(t, v)
		require.Nil(t, v.SnapshotID)
	})
	t.Run("a shop closed today still owes yesterday", func(t *testing.T) {
		s := newShops(t, broker, "ABC", nil)
		s.roster("", members("AB")...)
		mustBeBlockedBy(t, s.deliver("AB", "s1", nil), "missing C")
		mustBeBlockedBy(t, s.on("2999-01-01").deliver("AB", "s1", nil))
	})
	t.Run("no roster", func(t *testing.T) {
		mustBeBlockedBy(t, newShops(t, broker, "", nil).deliver("A", "s1", nil), "no_roster", "extra A")
	})
	t.Run("a late part names its owner until it is waived", func(t *testing.T) {
		s := newShops(t, broker, "", fields{"timezone": "Europe/Berlin"})
		s.roster("", protocol.Member{Key: "A"}, protocol.Member{Key: "B", Owner: "north", DeadlineMinutes: new(int32(30))})
		deadline := time.Date(2026, 3, 29, 22, 30, 0, 0, time.UTC)
		require.Equal(t, []protocol.LatePart{{Key: "B", Owner: new("north"), Deadline: deadline}}, s.deliver("A", "s1", nil).Late)
		require.Empty(t, s.on("2999-01-01").verdict().Late)

		mustBeBlockedBy(t, s.call(http.MethodPut, "/waivers/B", fields{"reason": "flooded"}))
		detail := brokertest.Call[protocol.DayDetail](t, broker, http.MethodGet, s.day("/detail"), nil)
		require.Equal(t, protocol.KeyWaived, detail.Keys[1].State)
		require.Equal(t, "flooded", detail.Waivers[0].Reason)
		require.NotEmpty(t, detail.Waivers[0].By)
		mustBeBlockedBy(t, s.call(http.MethodDelete, "/waivers/B", nil), "missing B")
	})
	t.Run("a manifest is checked exactly and never shrinks the roster", func(t *testing.T) {
		s := newShops(t, broker, "ABC", fields{"require_manifest": true})
		s.deliver("A", "s1", fields{"totals": fields{"sum": 0.1}, "checksum": "sha256:AB"})
		mustBeBlockedBy(t, s.deliver("B", "s1", fields{"totals": fields{"sum": "9007199254740992.20"}}), "missing C", "no_manifest")
		mustBeBlockedBy(t, s.call(http.MethodPut, "/manifest", `{"snapshot_id": "s1", "totals": {"sum": 9007199254740992.3, "count": 2},
			"parts": [{"key": "A", "checksum": "sha256:ab"}, {"key": "B", "count": 1}]}`), "missing C")
		mustBeBlockedBy(t, s.call(http.MethodPut, "/manifest", `{"snapshot_id": "s1", "totals": {"sum": 9007199254740992.31, "tax": 0},
			"parts": [{"key": "A", "count": 2, "checksum": "sha256:ac"}, {"key": "C"}]}`),
			"missing C", "count A", "checksum A", "not_in_manifest B", "not_delivered C", "total", "total")
	})
	t.Run("a listing withdraws only its producer's parts", func(t *testing.T) {
		s := newShops(t, broker, "ABC", nil)
		s.deliver("A", "s1", nil)
		s.deliver("B", "s1", fields{"delivery_id": "mine:b"})
		mustBeBlockedBy(t, s.call(http.MethodPut, "/parts",
			`{"prefix": "mine:", "parts": [{"delivery_id": "mine:c", "key": "C", "snapshot_id": "s1", "count": 1}]}`), "missing B")
	})
	t.Run("a range has both ends and silent days across pages", func(t *testing.T) {
		s := newShops(t, broker, "A", nil)
		s.deliver("A", "s1", nil)
		query := s.path + "/days?from=2026-03-28&to=2026-03-30&limit=2"
		first := brokertest.Call[protocol.Page[protocol.Verdict]](t, broker, http.MethodGet, query, nil)
		rest := brokertest.Call[protocol.Page[protocol.Verdict]](t, broker, http.MethodGet, query+"&cursor="+*first.NextCursor, nil)
		require.Nil(t, rest.NextCursor)
		ready := map[protocol.Date]bool{}
		for _, v := range append(first.Items, rest.Items...) {
			ready[v.Date] = v.Ready
		}
		require.Equal(t, map[protocol.Date]bool{"2026-03-28": false, "2026-03-29": true, "2026-03-30": false}, ready)
	})
}

func TestBadInputIsRefusedByName(t *testing.T) {
	t.Parallel()
	s := newShops(t, brokertest.Start(t), "A", nil)
	for _, bad := range []struct{ method, path, body, names string }{
		{"PUT", s.path, `{"timezone": "Mars/Olympus"}`, "timezone"},
		{"PUT", s.path, `{"timezone": "Local"}`, "timezone"},
		{"PUT", s.path, `{"deadline_minutes": -1}`, "deadline_minutes"},
		{"PUT", s.path + "/roster", `{"members": [{"key": "A"}, {"key": "A"}]}`, "members[1].key"},
		{"POST", s.day("/parts"), `{"key": "A", "snapshot_id": "s1"}`, "count"},
		{"POST", s.day("/parts"), `{"key": "A", "snapshot_id": "s1", "count": 1, "totals": {"sum": "1e999999999"}}`, "totals.sum"},
		{"POST", s.day("/parts"), `{"key": "A", "snapshot_id": "s1", "count": 1, "location": "\u0000"}`, "location"},
		{"PUT", s.day("/waivers/A"), `{"reason": " "}`, "reason"},
		{"GET", s.on("2026-02-30").day(""), ``, "date"},
		{"GET", s.path + "/days?from=2026-03-02&to=2026-03-01", ``, "from"},
	} {
		require.Contains(t, s.broker.Refused(t, http.StatusUnprocessableEntity, bad.method, bad.path, bad.body), bad.names)
	}
}

func TestAProducerStaysWithinItsDatasetAndRole(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	s := newShops(t, broker, "A", nil)
	brokertest.Call[protocol.Dataset](t, broker, http.MethodPut, "/datasets/other", "{}")
	made := brokertest.Call[fields](t, broker, http.MethodPost, "/tokens", fields{"name": "export", "role": "producer", "dataset": t.Name()})
	s.broker = broker.As(made["token"].(string))

	s.deliver("A", "s1", nil)
	require.Equal(t, "export", s.publish(nil).PublishedBy)
	require.Len(t, brokertest.Call[protocol.Page[protocol.Dataset]](t, s.broker, http.MethodGet, "/datasets", nil).Items, 1)
	s.broker.Refused(t, http.StatusForbidden, http.MethodGet, "/datasets/other/days/"+pastDay, nil)
	s.broker.Refused(t, http.StatusForbidden, http.MethodPut, s.day("/waivers/A"), fields{"reason": "mine"})
	s.broker.Refused(t, http.StatusForbidden, http.MethodPut, s.path+"/roster", fields{"members": []int{}})
}
