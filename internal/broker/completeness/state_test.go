package completeness_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func (s shops) detail() protocol.DayDetail {
	s.t.Helper()
	return brokertest.Call[protocol.DayDetail](s.t, s.broker, http.MethodGet, s.day("/detail"), nil)
}

func (s shops) waive(key string) protocol.Verdict {
	s.t.Helper()
	return s.call(http.MethodPut, "/waivers/"+key, fields{"reason": "power cut"})
}

func TestADaysStateIsTrue(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)

	t.Run("after a publication it says what changed", func(t *testing.T) {
		s := newShops(t, broker, "AB", nil)
		s.deliver("A", "s1", nil)
		require.Equal(t, protocol.DayReadyWaived, s.waive("B").State)
		s.publish(nil)
		require.Equal(t, protocol.DayPublishedWaived, s.verdict().State)
		require.Equal(t, protocol.DayRosterChanged, s.call(http.MethodDelete, "/waivers/B", nil).State)
		require.Equal(t, "power cut", s.current().Waivers[0].Reason)

		require.Equal(t, protocol.DayChanged, s.deliver("B", "s1", nil).State)
		require.Equal(t, []bool{false, true}, []bool{s.detail().Keys[0].Changed, s.detail().Keys[1].Changed})
		s.waive("B")
		require.Empty(t, s.publish(nil).Waivers, "the waiver excused nothing")
		require.Equal(t, protocol.DayPublished, s.verdict().State)
		require.Equal(t, protocol.DayCheckFailed, s.call(http.MethodPut, "/manifest", `{"snapshot_id": "s1", "parts": []}`).State)
	})
	t.Run("nothing came only where the dataset ran", func(t *testing.T) {
		s := newShops(t, broker, "A", nil)
		require.Equal(t, protocol.DayBeforeStart, s.verdict().State)
		require.Equal(t, protocol.KeyUnrecorded, s.detail().Keys[0].State)
		require.Equal(t, protocol.DayLate, s.on("2026-03-20").deliver("A", "s1", fields{"status": "failed"}).State)
		require.Equal(t, protocol.DayAbsent, s.verdict().State)
		require.Equal(t, protocol.DayBeforeStart, s.on("2026-03-19").verdict().State)
	})
	t.Run("a part in another snapshot is not late", func(t *testing.T) {
		s := newShops(t, broker, "AB", nil)
		s.deliver("B", "s1", nil)
		require.Equal(t, protocol.DayMixed, s.deliver("A", "s2", nil).State)
		require.Equal(t, protocol.KeyStale, s.detail().Keys[1].State)
	})
}

func TestAPrunedDayIsNotOneOnWhichNothingCame(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	s := newShops(t, broker, "AB", nil)
	s.deliver("A", "s1", nil)
	silent := s.on("2026-03-30")
	silent.waive("B")
	require.NoError(t, broker.Services.Completeness.Prune(t.Context(), protocol.Retention{}))

	require.Equal(t, protocol.DayPruned, s.verdict().State)
	require.Empty(t, s.verdict().Late)
	require.Equal(t, protocol.DayPruned, s.waive("B").State)
	require.Equal(t, protocol.DayAbsent, silent.verdict().State)
}

func TestAWaiverCoversOnlyItsOwnShareOfAManifest(t *testing.T) {
	t.Parallel()
	s := newShops(t, brokertest.Start(t), "AB", nil)
	s.deliver("A", "s1", fields{"totals": fields{"sum": 5}})
	s.waive("B")
	declare := func(b fields, count, sum int) protocol.Verdict {
		return s.call(http.MethodPut, "/manifest", fields{"snapshot_id": "s1", "parts": []fields{{"key": "A"}, b}, "totals": fields{"count": count, "sum": sum}})
	}

	v := declare(fields{"key": "B", "count": 2}, 3, 9)
	mustBeBlockedBy(t, v)
	require.Equal(t, []string{"sum"}, v.UncheckedTotals)
	mustBeBlockedBy(t, declare(fields{"key": "B", "count": 2}, 4, 9), "total")
	mustBeBlockedBy(t, declare(fields{"key": "B", "count": 0}, 1, 9), "total")
	mustBeBlockedBy(t, declare(fields{"key": "B"}, 0, 9), "total")
	require.Equal(t, []string{"count", "sum"}, declare(fields{"key": "B"}, 3, 9).UncheckedTotals)
	mustBeBlockedBy(t, s.deliver("B", "s1", fields{"count": 2, "totals": fields{"sum": 1}}), "total")
	mustBeBlockedBy(t, s.call(http.MethodDelete, "/manifest", nil))
}

func TestAPublishIsBoundToTheDeliveriesThatWereSeen(t *testing.T) {
	t.Parallel()
	s := newShops(t, brokertest.Start(t), "A", nil)
	seen := s.deliver("A", "s1", fields{"delivery_id": "a", "checksum": "1"})
	again := s.deliver("A", "s1", fields{"delivery_id": "a", "checksum": "2"})
	require.Contains(t, s.broker.Refused(t, http.StatusConflict, http.MethodPost, s.day("/publish"), fields{"set_hash": seen.SetHash}), "have changed")
	require.Equal(t, 1, s.publish(fields{"set_hash": again.SetHash}).Revision)
}

func TestAWithdrawalOutlastsAnUnchangedListing(t *testing.T) {
	t.Parallel()
	s := newShops(t, brokertest.Start(t), "A", nil)
	list := func(checksums ...string) protocol.Verdict {
		var parts []fields
		for i, checksum := range checksums {
			parts = append(parts, fields{"delivery_id": "a" + string(rune('1'+i)), "key": "A", "snapshot_id": "s1", "count": 1, "checksum": checksum})
		}
		return s.call(http.MethodPut, "/parts", fields{"prefix": "a", "parts": parts})
	}
	list("1", "2")
	s.call(http.MethodDelete, "/parts/a2", nil)
	mustBeBlockedBy(t, list("1", "2"))
	mustBeBlockedBy(t, s.call(http.MethodPost, "/parts/a2/restore", nil), "duplicate A")

	s.call(http.MethodDelete, "/parts/a2", nil)
	mustBeBlockedBy(t, list("1", "3"), "duplicate A")
	s.call(http.MethodDelete, "/parts/a2", nil)
	require.Len(t, s.detail().Withdrawals, 1)
	list("1")
	require.Empty(t, s.detail().Withdrawals)
}
