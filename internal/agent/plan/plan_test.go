package plan_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/plan"
	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/enginetest"
	"sverka/internal/testkit/leaks"
)

func TestMain(m *testing.M) { leaks.Main(m) }

const shop = `
	CREATE TABLE city (id integer PRIMARY KEY, name text);
	CREATE TABLE person (id integer PRIMARY KEY, city integer REFERENCES city, boss integer REFERENCES person);
	INSERT INTO city VALUES (1, 'Oslo');
	INSERT INTO person VALUES (1, 1, NULL);`

// twoSides is an audit's two halves, joined by a channel in place of a session.
type twoSides struct {
	source   *side.Side
	target   *side.Side
	group    *errgroup.Group
	reported chan audit.Reported
}

func (s *twoSides) OrderAudit(ctx context.Context, request audit.Request) (*side.Side, audit.Request, error) {
	request.RunID = "run"
	s.group.Go(func() error {
		return audit.Follow(ctx, s.target, request, func(reported audit.Reported) error {
			s.reported <- reported
			return nil
		})
	})
	return s.source, request, nil
}

func (s *twoSides) AwaitReports(ctx context.Context, _ string) (audit.Reported, error) {
	select {
	case reported := <-s.reported:
		return reported, nil
	case <-ctx.Done():
		return audit.Reported{}, context.Cause(ctx)
	}
}

type noProgress struct{}

func (noProgress) Step(string, int64) {}
func (noProgress) Add(int64)          {}
func (noProgress) Warn(string)        {}

// planOf audits two databases through a real broker.
func planOf(t *testing.T, source, target *enginetest.DB, request audit.Request, policy protocol.Policy) *plan.Plan {
	t.Helper()
	broker := brokertest.Start(t)
	c := client.New(broker.URL, broker.Token, nil)
	t.Cleanup(c.Close)
	link := c.Link(protocol.LinkKey{SourceID: "shop"})
	require.NoError(t, link.Configure(t.Context(), protocol.SettingsPatch{}))

	offerOf := func(db connector.Database) pairing.Offer {
		catalog, err := db.Catalog(t.Context())
		require.NoError(t, err)
		return pairing.Offer{Catalog: catalog}
	}
	from := source.Open(t)
	to := target.Open(t)
	tables, err := pairing.Pair(offerOf(from), offerOf(to), &config.Config{})
	require.NoError(t, err)
	var sourceSecret, targetSecret side.Secret
	sealer, err := sourceSecret.SealerWith(targetSecret.PublicKey())
	require.NoError(t, err)
	sideOf := func(name protocol.Side, db connector.Database) *side.Side {
		unpaired := side.Side{Name: name, DB: db, Link: link, Progress: noProgress{}, Jobs: 1, Sealer: sealer}
		return unpaired.Paired(tables, side.Lag{})
	}

	ctx, stop := context.WithCancel(t.Context())
	group, ctx := errgroup.WithContext(ctx)
	halves := &twoSides{source: sideOf(protocol.Source, from), target: sideOf(protocol.Target, to), group: group, reported: make(chan audit.Reported, 1)}
	found, err := audit.Lead(ctx, halves, request, policy)
	stop()
	_ = group.Wait() // the target answers tasks until it is stopped
	require.NoError(t, err)
	return &plan.Plan{Audit: found, Policy: policy, Outcomes: &plan.Outcomes{}}
}

// recorder is a sink that spells each change.
type recorder struct {
	linked bool
	lines  []string
}

func (r *recorder) BeginStep(step plan.Step)      { r.linked = step.Linked }
func (r *recorder) EndStep(context.Context) error { return nil }

func (r *recorder) Add(_ context.Context, change plan.Change) error {
	verb := "update"
	switch {
	case change.Delete:
		verb = "delete"
	case change.IfMatch == connector.Absent:
		verb = "insert"
	}
	line := fmt.Sprintf("%s %s %s", verb, change.Table.Entity, change.UID)
	if r.linked {
		line += " linked"
	}
	r.lines = append(r.lines, line)
	return nil
}

func walk(t *testing.T, p *plan.Plan) []string {
	t.Helper()
	var r recorder
	require.NoError(t, p.Walk(t.Context(), &r))
	return r.lines
}

var deleteExtras = protocol.Policy{Extra: protocol.ExtraDelete}

func drifted(t *testing.T) (source, target *enginetest.DB) {
	source = enginetest.SQLite.New(t, shop+`INSERT INTO city VALUES (2, 'Riga'); INSERT INTO person VALUES (2, 2, NULL); UPDATE person SET boss = 2 WHERE id = 1`)
	target = enginetest.SQLite.New(t, shop+`UPDATE city SET name = 'Bergen'; INSERT INTO city VALUES (9, 'Stray'); INSERT INTO person VALUES (9, 9, NULL)`)
	return source, target
}

func TestParentsAreWrittenFirstAndDeletedLast(t *testing.T) {
	t.Parallel()
	source, target := drifted(t)
	require.Equal(t, []string{
		"update city 1", "insert city 2",
		"update person 1 linked", "insert person 2 linked",
		"delete person 9 linked", "delete city 9",
	}, walk(t, planOf(t, source, target, audit.Request{}, deleteExtras)))
}

func TestAPlanFollowsTheSourceAsItIsNow(t *testing.T) {
	t.Parallel()
	source, target := drifted(t)
	p := planOf(t, source, target, audit.Request{Subset: audit.Subset{"city": nil}}, deleteExtras)
	source.Exec(t, `UPDATE person SET city = 1; DELETE FROM city WHERE id = 2; INSERT INTO city VALUES (9, 'Back')`)
	require.Equal(t, []string{"update city 1"}, walk(t, p))
}

func TestNothingIsDeletedOnceTheSourceIsEmptied(t *testing.T) {
	t.Parallel()
	source, target := drifted(t)
	p := planOf(t, source, target, audit.Request{}, deleteExtras)
	source.Exec(t, `DELETE FROM person; DELETE FROM city`)
	require.Empty(t, walk(t, p))
	require.Len(t, p.Outcomes.List(), 2)
	require.Equal(t, protocol.GuardEmptySource, p.Outcomes.List()[0].Message)
}

func TestAnEmptyTableIsStreamed(t *testing.T) {
	t.Parallel()
	source := enginetest.SQLite.New(t, shop)
	target := enginetest.SQLite.New(t, shop+`DELETE FROM person`)
	p := planOf(t, source, target, audit.Request{Fill: true}, protocol.Policy{})
	require.Zero(t, protocol.Total(p.Audit.Totals["person"].Open)-p.Audit.Totals["person"].Open[protocol.KindPartitionMismatch], "its rows are not listed")
	require.Equal(t, []string{"insert person 1 linked"}, walk(t, p))
}

func TestADryRunCountsWhatTheBrokerWouldLetThrough(t *testing.T) {
	t.Parallel()
	source, target := drifted(t)
	p := planOf(t, source, target, audit.Request{}, protocol.Policy{Extra: protocol.ExtraDelete, MaxAutoDelete: new(int64(1))})
	counter := &plan.Counter{Link: p.Audit.Source.Link, Policy: p.Policy, Outcomes: p.Outcomes}
	require.NoError(t, p.Walk(t.Context(), counter))

	for _, entity := range []string{"city", "person"} {
		require.Equal(t, plan.Counts{Inserted: 1, Updated: 1}, counter.Tables[entity].Counts, entity)
	}
	require.Len(t, p.Outcomes.List(), 2)
	require.Equal(t, protocol.GuardMaxAutoDelete, p.Outcomes.List()[0].Message)
}

func TestAHeldParentHoldsItsDescendantsInADryRunToo(t *testing.T) {
	t.Parallel()
	source := enginetest.SQLite.New(t, shop+`INSERT INTO city VALUES (2, 'Riga'); INSERT INTO person VALUES (5, 2, NULL), (4, 1, 5), (3, 1, 4), (2, 1, 1)`)
	p := planOf(t, source, enginetest.SQLite.New(t, shop), audit.Request{}, protocol.Policy{})
	link := p.Audit.Source.Link
	require.NoError(t, link.Configure(t.Context(), protocol.SettingsPatch{"entities": []byte(`{"city": {"missing": "manual"}}`)}))

	counter := &plan.Counter{Link: link, Outcomes: p.Outcomes}
	require.NoError(t, p.Walk(t.Context(), counter))
	require.Len(t, counter.Tables, 1)
	require.Equal(t, plan.Counts{Inserted: 1}, counter.Tables["person"].Counts)
	require.Len(t, p.Outcomes.List(), 3)
	require.Equal(t, protocol.HoldParent, p.Outcomes.List()[0].Message)
}

func TestATableWhoseInsertsWaitIsListedAndNotFilled(t *testing.T) {
	t.Parallel()
	empty := enginetest.SQLite.New(t, shop+`DELETE FROM person; DELETE FROM city`)
	p := planOf(t, enginetest.SQLite.New(t, shop), empty, audit.Request{Fill: true}, protocol.Policy{Missing: protocol.MissingManual})
	require.Empty(t, p.Audit.ToFill)
	require.EqualValues(t, 1, p.Audit.Totals["city"].Open[protocol.KindMissing])
}
