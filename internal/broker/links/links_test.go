package links_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

const shop = "/links/shop/default"

func TestPatchMergesAndNullRemovesOnlyOverrides(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	patch := func(body string) protocol.Settings {
		return brokertest.Call[protocol.LinkInfo](t, s, "PATCH", shop, body).Settings
	}
	s.Refused(t, http.StatusNotFound, "GET", shop, nil)

	patch(`{"extra": "keep", "threshold": 0.5, "entities": {"A": {"conflict": "manual"}, "B": {"extra": "delete"}}}`)
	got := patch(`{"threshold": 0.75, "entities": {"A": {"extra": "manual"}, "B": null}}`)

	want := protocol.DefaultSettings()
	want.Extra, want.Threshold = protocol.ExtraKeep, 0.75
	want.Entities["A"] = protocol.EntityPolicy{Conflict: protocol.ConflictManual, Extra: protocol.ExtraManual}
	require.Equal(t, want, got)
	require.Equal(t, want, brokertest.Call[protocol.LinkInfo](t, s, "GET", shop, nil).Settings)
	require.Equal(t, protocol.EntityPolicy{Conflict: protocol.SourceWins, Extra: protocol.ExtraKeep, Missing: protocol.MissingInsert}, got.PolicyFor("B"))

	patch(`{"extra": "keep"}`)
	require.Equal(t, want, patch(`{"extra": null, "threshold": null, "entities": null}`), "null is absent")
	log := brokertest.Call[protocol.Page[protocol.LinkLogEntry]](t, s, "GET", shop+"/log", nil).Items
	require.Len(t, log, 2, "a patch that changes nothing is not logged")
	require.Equal(t, "admin", log[0].Actor)
	require.Equal(t, "extra of A: — → manual; extra of B: delete → —; threshold: 0.5 → 0.75", log[0].Detail)

	got = patch(`{"entities": {"A": {"conflict": null}}}`)
	require.Equal(t, protocol.EntityPolicy{Extra: protocol.ExtraManual}, got.Entities["A"])
}

func TestBadSettingIsNamedAndCreatesNothing(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	for body, named := range map[string]string{
		`{"conflict": "newest"}`:                  "conflict",
		`{"conflict": ""}`:                        "conflict",
		`{"extra": 1}`:                            "extra",
		`{"on_unavailable": "skip"}`:              "on_unavailable",
		`{"threshold": 1.01}`:                     "threshold",
		`{"threshold": "0.5"}`:                    "threshold",
		`{"max_depth": 0}`:                        "max_depth",
		`{"max_auto_delete": 1.5}`:                "max_auto_delete",
		`{"lease_seconds": 1e30}`:                 "lease_seconds",
		`{"treshold": 1}`:                         "treshold",
		`{"entities": []}`:                        "entities",
		`{"entities": {"A": {"extr": "keep"}}}`:   "extr",
		`{"entities": {"\u0000": {"extra": ""}}}`: "entities",
	} {
		require.Contains(t, s.Refused(t, http.StatusUnprocessableEntity, "PATCH", shop, body), named, body)
	}
	s.Refused(t, http.StatusNotFound, "GET", shop, nil)
}

func TestListPagesWithinScope(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	const odd = "база/1 %"
	for _, path := range []string{"a/x", url.PathEscape(odd) + "/x", "a/y"} {
		brokertest.Call[any](t, s, "PATCH", "/links/"+path, `{}`)
	}
	list := func(grant protocol.Grant) (keys []string) {
		grant.Roles = protocol.Roles{protocol.RoleViewer}
		client := s.As(brokertest.Call[protocol.IssuedToken](t, s, "POST", "/tokens", protocol.NewToken{Name: "n", Grant: grant}).Token)
		for path := "/links?limit=2"; ; {
			page := brokertest.Call[protocol.Page[protocol.LinkInfo]](t, client, "GET", path, nil)
			for _, link := range page.Items {
				keys = append(keys, link.String())
			}
			if page.NextCursor == nil {
				return keys
			}
			path = "/links?limit=2&cursor=" + *page.NextCursor
		}
	}
	require.Equal(t, []string{"a/x", odd + "/x", "a/y"}, list(protocol.Grant{}))
	require.Equal(t, []string{"a/x", "a/y"}, list(protocol.Grant{SourceID: "a"}))
	require.Equal(t, []string{"a/y"}, list(protocol.Grant{TargetID: "y"}))
	require.Empty(t, list(protocol.Grant{Dataset: "sales"}))
}

type failingLayer struct{ err error }

func (failingLayer) ForecastSettings(context.Context, pgx.Tx, links.Link) (protocol.Writes, error) {
	return protocol.Writes{}, nil
}

func (f failingLayer) ApplySettings(context.Context, pgx.Tx, links.Link) error { return f.err }

func TestFailingHookUndoesThePatch(t *testing.T) {
	t.Parallel()
	pool, key, broken := pgtest.Broker(t), protocol.LinkKey{SourceID: "shop"}, errors.New("broken")
	service := links.New(pool, failingLayer{err: broken})
	_, err := links.Ensure(t.Context(), pool, key)
	require.NoError(t, err)

	_, err = service.Patch(t.Context(), protocol.Actor{Name: "operator"}, key, protocol.SettingsPatch{"extra": []byte(`"delete"`)})
	require.ErrorIs(t, err, broken)
	link, err := service.Get(t.Context(), key)
	require.NoError(t, err)
	require.Equal(t, protocol.ExtraManual, link.Extra)
}

func TestRacingWritersAgreeOnIDs(t *testing.T) {
	t.Parallel()
	pool, ctx := pgtest.Broker(t), t.Context()
	orders := [][]string{{"A", "B", "B", "C"}, {"C", "B", "A", "C"}}
	ids := make([]map[string]int32, 6)
	var writers errgroup.Group
	for i := range ids {
		writers.Go(func() (err error) {
			ids[i], err = database.InTx(ctx, pool, func(tx pgx.Tx) (map[string]int32, error) {
				link, err := links.Ensure(ctx, tx, protocol.LinkKey{SourceID: "shop"})
				if err != nil {
					return nil, err
				}
				return links.EntityIDs(ctx, tx, link.ID, orders[i%2])
			})
			return err
		})
	}
	require.NoError(t, writers.Wait())
	require.Len(t, ids[0], 3)
	for _, other := range ids {
		require.Equal(t, ids[0], other)
	}
}

func FuzzParseID(f *testing.F) {
	for _, id := range []string{"disc-3-1042", "disc-03-1", "disc-+3-1", "disc-3--1", "3-1", "pkt-3-1", "disc-3-99999999999999999999"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		linkID, n, ok := links.ParseID("disc", id)
		require.Equal(t, ok, links.FormatID("disc", linkID, n) == id)
		require.True(t, ok || id != "disc-3-1042")
	})
}
