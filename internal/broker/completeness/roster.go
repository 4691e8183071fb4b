package completeness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

// PutRoster stores a whole roster, which holds until the next whole one. Unless it says otherwise, the first holds for
// all past days and a later one from today. It replaces what takes effect on the same day.
func (s *Service) PutRoster(ctx context.Context, name string, roster protocol.Roster) (protocol.Roster, error) {
	if err := roster.Validate(); err != nil {
		return protocol.Roster{}, err
	}
	return writeRosters(ctx, s, name, func(q *db.Queries, ds dataset) (none protocol.Roster, err error) {
		from := roster.EffectiveFrom
		if from == "" {
			from, err = firstRosterDate(ctx, q, ds, ds.Today)
			if err != nil {
				return none, err
			}
		}
		t, err := loadTimeline(ctx, q, ds, from)
		if err != nil {
			return none, err
		}
		return newRoster(from, roster.Members), saveTimeline(ctx, q, ds, t.withWhole(from, roster.Members), from)
	})
}

// EditRoster adds, updates or removes keys from a date on, all of them or none. It leaves every other key's plan alone.
func (s *Service) EditRoster(ctx context.Context, name string, edit protocol.RosterEdit, by string) (protocol.RosterOutlook, error) {
	if err := edit.Validate(); err != nil {
		return protocol.RosterOutlook{}, err
	}
	return writeRosters(ctx, s, name, func(q *db.Queries, ds dataset) (none protocol.RosterOutlook, err error) {
		edit.EffectiveFrom = cmp.Or(edit.EffectiveFrom, ds.Today)
		t, err := loadTimeline(ctx, q, ds, edit.EffectiveFrom)
		if err != nil {
			return none, err
		}
		t, err = t.withEdit(edit, by)
		if err != nil {
			return none, err
		}
		return t.outlook(edit.EffectiveFrom), saveTimeline(ctx, q, ds, t, edit.EffectiveFrom)
	})
}

// PutPlan replaces the rosters of a range of days in one step, and says what it replaced.
func (s *Service) PutPlan(ctx context.Context, name string, plan protocol.RosterPlan) (protocol.PlanOutcome, error) {
	return writeRosters(ctx, s, name, func(q *db.Queries, ds dataset) (protocol.PlanOutcome, error) {
		next, outcome, err := tryPlan(ctx, q, ds, plan)
		if err != nil || !outcome.Differs {
			return outcome, err
		}
		return outcome, saveTimeline(ctx, q, ds, next, next[0].from)
	})
}

// PreviewPlan says what PutPlan would replace.
func (s *Service) PreviewPlan(ctx context.Context, name string, plan protocol.RosterPlan) (protocol.PlanOutcome, error) {
	return readDataset(ctx, s, name, func(q *db.Queries, ds dataset) (protocol.PlanOutcome, error) {
		_, outcome, err := tryPlan(ctx, q, ds, plan)
		return outcome, err
	})
}

func tryPlan(ctx context.Context, q *db.Queries, ds dataset, plan protocol.RosterPlan) (next timeline, outcome protocol.PlanOutcome, err error) {
	if err := plan.Validate(); err != nil {
		return nil, outcome, err
	}
	plan.EffectiveFrom, err = firstRosterDate(ctx, q, ds, plan.EffectiveFrom)
	if err != nil {
		return nil, outcome, err
	}
	old, err := loadTimeline(ctx, q, ds, plan.EffectiveFrom)
	if err != nil {
		return nil, outcome, err
	}
	next = old.withPlan(plan)
	return next, comparePlans(old, next), nil
}

// Roster reads the roster in force on a day.
func (s *Service) Roster(ctx context.Context, key protocol.DayKey) (protocol.Roster, error) {
	return readDay(ctx, s, key, func(_ *db.Queries, d *day) (protocol.Roster, error) {
		if d.roster == nil {
			return protocol.Roster{}, protocol.NotFound("no roster of %q is in force on %s", key.Dataset, key.Date)
		}
		return *d.roster, nil
	})
}

// Outlook reads the roster of a day, today by default, with the changes that lie ahead.
func (s *Service) Outlook(ctx context.Context, key protocol.DayKey) (protocol.RosterOutlook, error) {
	return readDataset(ctx, s, key.Dataset, func(q *db.Queries, ds dataset) (protocol.RosterOutlook, error) {
		date := cmp.Or(key.Date, ds.Today)
		t, err := loadTimeline(ctx, q, ds, date)
		return t.outlook(date), err
	})
}

// writeRosters runs fn on a dataset that stays locked until the commit, so that each edit sees the one before it.
func writeRosters[T any](ctx context.Context, s *Service, name string, fn func(*db.Queries, dataset) (T, error)) (none T, err error) {
	leave, err := s.queues.Write(ctx, name)
	if err != nil {
		return none, err
	}
	defer leave()
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (none T, err error) {
		q := db.New(tx)
		ds, err := findDataset(ctx, q, name)
		if err != nil {
			return none, err
		}
		if err := q.LockDataset(ctx, ds.id); err != nil {
			return none, fmt.Errorf("lock dataset: %w", err)
		}
		return fn(q, ds)
	})
}

// firstRosterDate returns the first of all days if the dataset has no roster yet, and otherwise date.
func firstRosterDate(ctx context.Context, q *db.Queries, ds dataset, date protocol.Date) (protocol.Date, error) {
	hasRoster, err := q.HasRoster(ctx, ds.id)
	if err != nil {
		return "", fmt.Errorf("look for a roster: %w", err)
	}
	if !hasRoster {
		return protocol.FirstDate, nil
	}
	return date, nil
}

// loadTimeline reads the roster in force on a day, and all later ones.
func loadTimeline(ctx context.Context, q *db.Queries, ds dataset, from protocol.Date) (timeline, error) {
	first, err := from.Parse("date")
	if err != nil {
		return nil, err
	}
	rows, err := q.RostersBetween(ctx, db.RostersBetweenParams{DatasetID: ds.id, FirstDay: first, LastDay: midnight(protocol.LastDate)})
	if err != nil {
		return nil, fmt.Errorf("load rosters: %w", err)
	}
	t := make(timeline, len(rows))
	for i, row := range rows {
		members, err := decode[[]protocol.Member](row.Members)
		if err != nil {
			return nil, err
		}
		t[i] = newStage(protocol.DateOf(row.EffectiveFrom), members)
		t[i].whole = row.Whole
		t[i].editedBy, err = decode[map[protocol.Text]string](row.EditedBy)
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// saveTimeline stores the stages that begin on from or later, in place of those that did. One of them begins on from.
func saveTimeline(ctx context.Context, q *db.Queries, ds dataset, t timeline, from protocol.Date) error {
	params := db.AddRostersParams{DatasetID: ds.id}
	for _, s := range t[t.find(from):] {
		members, badMembers := jsonv1.Marshal(s.list())
		editors, badEditors := jsonv1.Marshal(s.editedBy)
		if err := cmp.Or(badMembers, badEditors); err != nil {
			return err
		}
		params.Dates = append(params.Dates, midnight(s.from))
		params.Members = append(params.Members, members)
		params.Wholes = append(params.Wholes, s.whole)
		params.Editors = append(params.Editors, editors)
	}
	if err := q.DeleteRostersFrom(ctx, db.DeleteRostersFromParams{DatasetID: ds.id, FirstDay: midnight(from)}); err != nil {
		return fmt.Errorf("replace rosters: %w", err)
	}
	if err := q.AddRosters(ctx, params); err != nil {
		return fmt.Errorf("store rosters: %w", err)
	}
	return nil
}

// midnight converts a date that has been checked.
func midnight(date protocol.Date) time.Time {
	moment, _ := date.Parse("date")
	return moment
}

func newRoster(from protocol.Date, members []protocol.Member) protocol.Roster {
	if from == protocol.FirstDate {
		return protocol.Roster{Members: members}
	}
	return protocol.Roster{EffectiveFrom: from, Members: members}
}

// rosterOn picks from a history in date order, so a shop closed today still owes yesterday's part.
func rosterOn(history []protocol.Roster, date protocol.Date) *protocol.Roster {
	for i, roster := range slices.Backward(history) {
		if roster.EffectiveFrom <= date {
			return &history[i]
		}
	}
	return nil
}
