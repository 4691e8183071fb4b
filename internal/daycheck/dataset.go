package daycheck

import (
	"context"
	"fmt"
	"net/http"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

// registrar brings the broker's dataset into line with the command. It writes only what differs, so that a producer's
// token is enough for as long as nothing does.
type registrar struct {
	broker *client.Client
	day    protocol.DayKey
}

// dataset finds the dataset, or makes it if there is a roster to give it.
func (r registrar) dataset(ctx context.Context, timezone string, mayCreate bool) (protocol.Dataset, error) {
	dataset, err := r.broker.Dataset(ctx, r.day.Dataset)
	switch {
	case isNotFound(err) && mayCreate:
		return r.broker.PutDataset(ctx, r.day.Dataset, protocol.DatasetSettings{Timezone: timezone})
	case isNotFound(err):
		return dataset, fmt.Errorf("there is no dataset %q yet, so nothing says which parts to expect. Add --roster FILE, a CSV with a column named key", r.day.Dataset)
	case err == nil && timezone != "" && timezone != dataset.Timezone:
		return r.broker.PutDataset(ctx, r.day.Dataset, protocol.DatasetSettings{
			Timezone: timezone, SetBy: dataset.SetBy, RequireManifest: dataset.RequireManifest, DeadlineMinutes: &dataset.DeadlineMinutes,
		})
	}
	return dataset, err
}

// members gives the roster in force on a day; nil if there is none.
func (r registrar) members(ctx context.Context, date protocol.Date) ([]protocol.Member, error) {
	roster, err := r.broker.Roster(ctx, protocol.DayKey{Dataset: r.day.Dataset, Date: date})
	if isNotFound(err) {
		return nil, nil
	}
	return roster.Members, err
}

// enrol makes the file the roster from the checked day on, and returns what it replaced. Earlier days keep the roster
// that they had, if they had one, and a backfill behind the published day changes its own day alone.
func (r registrar) enrol(ctx context.Context, periods []protocol.RosterPeriod) ([]protocol.RosterChange, error) {
	current, err := r.broker.Current(ctx, r.day.Dataset)
	if err != nil && !isNotFound(err) {
		return nil, err
	}
	plan := protocol.RosterPlan{EffectiveFrom: r.day.Date, Periods: periods}
	if current.Date > r.day.Date {
		plan.EffectiveTo = r.day.Date
	}
	outcome, err := r.broker.PreviewPlan(ctx, r.day.Dataset, plan)
	if err != nil || !outcome.Differs {
		return nil, err
	}
	outcome, err = r.broker.PutPlan(ctx, r.day.Dataset, plan)
	if err != nil {
		return nil, fmt.Errorf("the roster file differs from the dataset's, and could not be stored: %w", err)
	}
	return outcome.Replaced, nil
}

func isNotFound(err error) bool { return protocol.StatusOf(err) == http.StatusNotFound }
