package daycheck

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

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

// enrol makes the file the roster from the checked day on. Earlier days keep the roster that they had, if they had one,
// and a backfill behind the published day changes its own day alone.
func (r registrar) enrol(ctx context.Context, file rosterFile) error {
	latest, err := r.members(ctx, endOfTime)
	if err != nil {
		return err
	}
	from := r.day.Date
	if latest == nil {
		from = ""
	}
	current, err := r.broker.Current(ctx, r.day.Dataset)
	if err != nil && !isNotFound(err) {
		return err
	}
	if current.Date > r.day.Date {
		return r.backfill(ctx, file.on(from))
	}
	for _, date := range append([]protocol.Date{from}, file.changesAfter(from)...) {
		if err := r.put(ctx, date, file.on(date)); err != nil {
			return err
		}
	}
	return nil
}

func (r registrar) backfill(ctx context.Context, members []protocol.Member) error {
	following := nextDay(r.day.Date)
	before, err := r.members(ctx, following)
	if err != nil {
		return err
	}
	if err := r.put(ctx, r.day.Date, members); err != nil || before == nil {
		return err
	}
	return r.put(ctx, following, before)
}

// put stores members from date on, unless they are in force already. Deadlines, which a file cannot give, carry over.
func (r registrar) put(ctx context.Context, date protocol.Date, members []protocol.Member) error {
	date = cmp.Or(date, startOfTime)
	inForce, err := r.members(ctx, date)
	if err != nil {
		return err
	}
	known := make(map[protocol.Text]protocol.Member, len(inForce))
	for _, member := range inForce {
		known[member.Key] = member
	}
	members = slices.Clone(members)
	same := inForce != nil && len(inForce) == len(members)
	for i, member := range members {
		old, ok := known[member.Key]
		members[i].DeadlineMinutes = cmp.Or(member.DeadlineMinutes, old.DeadlineMinutes)
		same = same && ok && old.Owner == member.Owner && old.IsRequired() == member.IsRequired()
	}
	if same {
		return nil
	}
	if err := r.broker.PutRoster(ctx, r.day.Dataset, protocol.Roster{EffectiveFrom: date, Members: members}); err != nil {
		return fmt.Errorf("the roster file differs from the dataset's, and could not be stored: %w", err)
	}
	return nil
}

func isNotFound(err error) bool { return protocol.StatusOf(err) == http.StatusNotFound }
