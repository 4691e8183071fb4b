package runs

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/runs/internal/db"
	"sverka/internal/protocol"
)

// endedRun is a run without its tables. heardAt is by the broker's clock, and so is fit for alerts.
type endedRun struct {
	run     protocol.Run
	kind    string
	heardAt time.Time
}

// latestRuns returns the link's latest ended run of each kind and outcome before the n-th, newest first.
func latestRuns(ctx context.Context, q *db.Queries, link links.Link, before int64) ([]endedRun, error) {
	rows, err := q.ListLatestRuns(ctx, db.ListLatestRunsParams{LinkID: link.ID, Before: before, SilenceSeconds: silenceSeconds})
	if err != nil {
		return nil, fmt.Errorf("read the latest runs: %w", err)
	}
	latest := make([]endedRun, len(rows))
	for i, row := range rows {
		run, err := stored{record: row.Record}.decode(row.HeardAt, true)
		if err != nil {
			return nil, err
		}
		latest[i] = endedRun{run: run, kind: row.Kind, heardAt: row.HeardAt.UTC()}
	}
	return latest, nil
}

// previousOutcome passes over a partial run that is equal: the link has not recovered with it.
func previousOutcome(latest []endedRun, kind string) protocol.RunOutcome {
	for _, ended := range latest {
		if ended.kind == kind && !(ended.run.Partial && ended.run.Outcome == protocol.RunEqual) {
			return ended.run.Outcome
		}
	}
	return ""
}

func activityOf(latest []endedRun) protocol.Activity {
	var activity protocol.Activity
	for _, ended := range latest {
		if activity.LastRun == nil {
			activity.LastRun = &ended.run
		}
		if ended.kind != kindAudit {
			continue
		}
		activity.Audited = true
		if activity.LastSuccessAt == nil && !ended.run.Outcome.BrokeOff() {
			activity.LastSuccessAt = &ended.heardAt
		}
		if activity.LastEqualAt == nil && ended.run.Outcome == protocol.RunEqual && !ended.run.Partial {
			activity.LastEqualAt = &ended.heardAt
		}
	}
	return activity
}

// Activity says who works on a link, and how its runs have gone.
func (s *Service) Activity(ctx context.Context, key protocol.LinkKey) (protocol.Activity, error) {
	return database.InSnapshot(ctx, s.pool, func(tx pgx.Tx) (protocol.Activity, error) {
		var none protocol.Activity
		link, err := links.Find(ctx, tx, key)
		if err != nil {
			return none, err
		}
		q := db.New(tx)
		latest, err := latestRuns(ctx, q, link, math.MaxInt64)
		if err != nil {
			return none, err
		}
		activity := activityOf(latest)
		activity.Running, err = q.CountRunning(ctx, db.CountRunningParams{LinkID: link.ID, SilenceSeconds: silenceSeconds})
		if err != nil {
			return none, fmt.Errorf("count the runs under way: %w", err)
		}
		activity.Caveats, err = caveatsOf(ctx, q, link)
		if err != nil {
			return none, err
		}
		activity.Agents, err = agentsOf(ctx, q, link)
		if err != nil {
			return none, err
		}
		activity.Source, activity.Target, err = endpointsOf(ctx, q, link)
		return activity, err
	})
}

func saveEndpoint(ctx context.Context, q *db.Queries, link links.Link, side protocol.Side, endpoint protocol.Endpoint) error {
	if endpoint == (protocol.Endpoint{}) {
		return nil
	}
	return q.SaveEndpoint(ctx, db.SaveEndpointParams{LinkID: link.ID, Side: string(side), Address: endpoint.Address, Instance: endpoint.Instance})
}

func endpointsOf(ctx context.Context, q *db.Queries, link links.Link) (source, target protocol.Endpoint, err error) {
	rows, err := q.ListEndpoints(ctx, link.ID)
	if err != nil {
		return source, target, fmt.Errorf("read the link's databases: %w", err)
	}
	for _, row := range rows {
		endpoint := protocol.Endpoint{Address: row.Address, Instance: row.Instance}
		if row.Side == string(protocol.Source) {
			source = endpoint
		} else {
			target = endpoint
		}
	}
	return source, target, nil
}
