package completeness_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestPublishing(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)

	t.Run("a refusal carries the verdict", func(t *testing.T) {
		s := newShops(t, broker, "AB", nil)
		s.deliver("A", "s1", nil)
		answer := broker.Do(t, http.MethodPost, s.day("/publish"), nil)
		require.Equal(t, http.StatusConflict, answer.Status)
		var refusal protocol.NotReady
		require.NoError(t, json.Unmarshal(answer.Body, &refusal))
		mustBeBlockedBy(t, refusal.Verdict, "missing B")
		broker.Refused(t, http.StatusNotFound, http.MethodGet, s.path+"/current", nil)
	})
	t.Run("a day to come", func(t *testing.T) {
		s := newShops(t, broker, "A", nil).on("2999-01-01")
		s.deliver("A", "s1", nil)
		require.Contains(t, broker.Refused(t, http.StatusConflict, http.MethodPost, s.day("/publish"), nil), "it is still")
	})
	t.Run("neither a half-delivered set nor a backfill moves current", func(t *testing.T) {
		s := newShops(t, broker, "AB", nil)
		s.deliver("AB", "s1", nil)
		first := s.publish(nil)
		require.Equal(t, first, s.publish(nil))
		s.deliver("A", "s2", nil)
		s.on("2026-03-01").deliver("AB", "old", nil)
		s.on("2026-03-01").publish(nil)
		require.Equal(t, first, s.current())

		s.deliver("B", "s2", nil)
		require.Equal(t, 2, s.publish(nil).Revision)
		require.Equal(t, 3, s.publish(fields{"snapshot_id": "s1"}).Revision)
		require.Equal(t, first.Parts, s.current().Parts)
	})
	t.Run("a publication outlives changes to its parts", func(t *testing.T) {
		s := newShops(t, broker, "AB", nil)
		s.deliver("A", "s1", nil)
		s.deliver("B", "s1", fields{"delivery_id": "b"})
		first := s.publish(nil)
		require.Equal(t, []string{"B"}, s.deliver("B", "s1", fields{"delivery_id": "b", "count": 2}).Changed)
		require.Equal(t, 2, s.publish(nil).Revision)
		require.Equal(t, first, brokertest.Call[protocol.Publication](t, broker, http.MethodGet, s.path+"/publications/"+first.PublicationID, nil))
	})
}

// Producers deliver, double and withdraw parts while publishers and a reader race them.
func TestCurrentIsAlwaysAWholeSet(t *testing.T) {
	t.Parallel()
	const producers, runs = 3, 12
	broker := brokertest.Start(t)
	s := newShops(t, broker, "ABC", nil)
	ctx, layer, day := t.Context(), broker.Services.Completeness, protocol.DayKey{Dataset: t.Name(), Date: pastDay}

	var writers, watchers errgroup.Group
	var finished atomic.Bool
	publish := func(choice protocol.SetChoice) error {
		if _, err := layer.Publish(ctx, day, protocol.PublishRequest{SetChoice: choice}, "test"); protocol.StatusOf(err) != http.StatusConflict {
			return err
		}
		return nil
	}
	for producer := range producers {
		writers.Go(func() error {
			for run := range runs {
				snapshot := protocol.Text(fmt.Sprint(producer, "-", run))
				var last protocol.Receipt
				for _, key := range "ABCA" {
					var err error
					if last, err = layer.Deliver(ctx, day, protocol.Part{Key: protocol.Text(key), SnapshotID: snapshot, Count: new(int64(1))}); err != nil {
						return err
					}
				}
				_, err := layer.Withdraw(ctx, day, string(last.DeliveryID), "test")
				if err = errors.Join(err, publish(protocol.SetChoice{SnapshotID: snapshot})); err != nil {
					return err
				}
			}
			return nil
		})
	}
	var seen []protocol.Publication
	read := func() error {
		current, err := layer.Current(ctx, day.Dataset)
		if err == nil {
			seen = append(seen, current)
		} else if protocol.StatusOf(err) != http.StatusNotFound {
			return err
		}
		return nil
	}
	for _, step := range []func() error{read, func() error { return publish(protocol.SetChoice{}) }} {
		watchers.Go(func() (err error) {
			for err == nil && !finished.Load() {
				err = step()
			}
			return err
		})
	}
	failed := writers.Wait()
	finished.Store(true)
	require.NoError(t, errors.Join(failed, watchers.Wait()))

	require.NotEmpty(t, seen)
	for i := 1; i < len(seen); i++ {
		require.GreaterOrEqual(t, seen[i].Revision, seen[i-1].Revision)
	}
	stored := brokertest.Call[protocol.DayDetail](t, broker, http.MethodGet, s.day("/detail"), nil).Publications
	require.GreaterOrEqual(t, len(stored), producers*runs)
	require.Equal(t, len(stored), stored[0].Revision)
	for _, publication := range append(seen, stored...) {
		var keys protocol.Text
		for _, part := range publication.Parts {
			keys += part.Key
			require.EqualValues(t, *publication.SnapshotID, part.SnapshotID)
		}
		require.EqualValues(t, "ABC", keys)
	}
}

func TestPruneKeepsWhatWasPublished(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	s := newShops(t, broker, "AB", nil)
	s.deliver("A", "abandoned", nil)
	s.deliver("AB", "s1", nil)
	published := s.publish(nil)
	s.on("2026-03-01").deliver("A", "s1", nil)
	deliveries := func(s shops) []protocol.Delivery {
		return brokertest.Call[protocol.Page[protocol.Delivery]](t, broker, http.MethodGet, s.day("/parts"), nil).Items
	}

	require.NoError(t, broker.Services.Completeness.Prune(t.Context(), protocol.Retention{History: time.Hour}))
	require.Len(t, deliveries(s), 3)
	require.NoError(t, broker.Services.Completeness.Prune(t.Context(), protocol.Retention{}))
	require.ElementsMatch(t, published.Parts, deliveries(s))
	require.Empty(t, deliveries(s.on("2026-03-01")))
	mustBeBlockedBy(t, s.verdict())
	require.Equal(t, published, s.current())
}

func TestMonitoringSeesRecentLateParts(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	s := newShops(t, broker, "", fields{"deadline_minutes": 0})
	s.roster("", protocol.Member{Key: "A"}, protocol.Member{Key: "B", Owner: "north"})
	datasets, err := broker.Services.Completeness.Overview(t.Context(), "", 4, protocol.Paging{})
	require.NoError(t, err)
	days := datasets.Items[0].Days
	require.Equal(t, datasets.Items[0].Dataset.Today, days[3].Verdict.Date)
	require.Equal(t, protocol.KeyUnrecorded, days[0].Keys[0].State)
	s.on(string(days[0].Verdict.Date)).deliver("A", "s1", nil)
	s.on(string(days[2].Verdict.Date)).deliver("AB", "s1", nil)

	overdue, err := broker.Services.Completeness.Overdue(t.Context())
	require.NoError(t, err)
	require.Len(t, overdue, 1, "silent days from before the dataset was made page nobody")
	require.Equal(t, "north", *overdue[0].Owner)
}
