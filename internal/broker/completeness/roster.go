package completeness

import (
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

// PutRoster stores a snapshot of the roster. Unless it says otherwise, the first holds for all past days and a later
// one from today. It replaces a snapshot that takes effect on the same day.
func (s *Service) PutRoster(ctx context.Context, name string, roster protocol.Roster) (protocol.Roster, error) {
	if err := roster.Validate(); err != nil {
		return protocol.Roster{}, err
	}
	members, err := jsonv1.Marshal(roster.Members)
	if err != nil {
		return protocol.Roster{}, err
	}
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (none protocol.Roster, err error) {
		q := db.New(tx)
		ds, err := findDataset(ctx, q, name)
		if err != nil {
			return none, err
		}
		from, err := effectiveFrom(ctx, q, ds, roster.EffectiveFrom)
		if err != nil {
			return none, err
		}
		if err := q.PutRoster(ctx, db.PutRosterParams{DatasetID: ds.id, EffectiveFrom: from, Members: members}); err != nil {
			return none, fmt.Errorf("store roster: %w", err)
		}
		return newRoster(from, roster.Members), nil
	})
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

func effectiveFrom(ctx context.Context, q *db.Queries, ds dataset, stated protocol.Date) (sinceEver time.Time, err error) {
	// Of two racing first rosters, only one may reach into the past.
	if err := q.LockDataset(ctx, ds.id); err != nil {
		return sinceEver, fmt.Errorf("lock dataset: %w", err)
	}
	if stated != "" {
		return stated.Parse("effective_from")
	}
	later, err := q.HasRoster(ctx, ds.id)
	if err != nil || !later {
		return sinceEver, err
	}
	return ds.today(), nil
}

func newRoster(from time.Time, members []protocol.Member) protocol.Roster {
	roster := protocol.Roster{Members: members}
	if !from.IsZero() {
		roster.EffectiveFrom = protocol.DateOf(from)
	}
	return roster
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
