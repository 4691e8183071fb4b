package completeness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/protocol"
)

// Publish judges the chosen set and publishes it in one step, or refuses with a *protocol.NotReady.
// The set of the day's latest revision returns that revision; any other set is the next one.
func (s *Service) Publish(ctx context.Context, key protocol.DayKey, request protocol.PublishRequest, by string) (protocol.Publication, error) {
	if err := request.Validate(); err != nil {
		return protocol.Publication{}, err
	}
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (none protocol.Publication, err error) {
		judged := d.judge(request.SetChoice)
		switch verdict := judged.Verdict; {
		case d.date.After(d.dataset.today()):
			return none, protocol.NewNotReady(verdict, protocol.Messagef("it is still %s in %s", d.dataset.Today, d.dataset.Timezone))
		case !verdict.Ready:
			return none, protocol.NewNotReady(verdict, obstacles(verdict))
		case request.SetHash != "" && request.SetHash != verdict.SetHash:
			return none, protocol.NewNotReady(verdict, protocol.Messagef("its deliveries have changed since they were shown; look at them again"))
		}
		next := protocol.Publication{
			PublicationID: newID("pub"), Date: key.Date, Revision: 1,
			SnapshotID: judged.set.snapshotID, CloseVersion: judged.set.closeVersion, Parts: judged.set.parts, Waivers: judged.set.waivers,
			Coverage: judged.Verdict.Coverage, PublishedAt: d.dataset.now, PublishedBy: by,
		}
		if latest := d.published; latest != nil {
			if slices.EqualFunc(latest.Parts, next.Parts, func(a, b protocol.Delivery) bool { return samePart(a.Part, b.Part) }) {
				return *latest, nil
			}
			next.Revision = latest.Revision + 1
		}
		return next, savePublication(ctx, q, d, next)
	})
}

// Publication reads one publication.
func (s *Service) Publication(ctx context.Context, name, id string) (protocol.Publication, error) {
	if err := protocol.CheckName("id", id); err != nil {
		return protocol.Publication{}, err
	}
	return readDataset(ctx, s, name, func(q *db.Queries, ds dataset) (protocol.Publication, error) {
		stored, err := q.FindPublication(ctx, db.FindPublicationParams{DatasetID: ds.id, PublicationID: id})
		return foundPublication(stored, err, protocol.NotFound("%q has no publication %q", name, id))
	})
}

// Current reads the latest revision of the latest published date. Neither a half-delivered set nor a backfill moves it.
func (s *Service) Current(ctx context.Context, name string) (protocol.Publication, error) {
	return readDataset(ctx, s, name, func(q *db.Queries, ds dataset) (protocol.Publication, error) {
		stored, err := q.CurrentPublication(ctx, ds.id)
		return foundPublication(stored, err, protocol.NotFound("nothing of %q has been published yet", name))
	})
}

func foundPublication(stored []byte, err, notFound error) (protocol.Publication, error) {
	if errors.Is(err, pgx.ErrNoRows) {
		return protocol.Publication{}, notFound
	}
	if err != nil {
		return protocol.Publication{}, fmt.Errorf("read publication: %w", err)
	}
	return decode[protocol.Publication](stored)
}

func savePublication(ctx context.Context, q *db.Queries, d *day, publication protocol.Publication) error {
	stored, err := jsonv1.Marshal(publication)
	if err != nil {
		return err
	}
	err = q.AddPublication(ctx, db.AddPublicationParams{
		DatasetID: d.dataset.id, Day: d.date, Revision: int32(publication.Revision), PublicationID: publication.PublicationID, Publication: stored,
	})
	if err != nil {
		return fmt.Errorf("store publication: %w", err)
	}
	return nil
}

// obstacles counts what blocks a verdict, in the words of its fields.
func obstacles(v protocol.Verdict) string {
	if len(v.Missing)+len(v.Stale)+len(v.Extra)+len(v.Duplicates)+len(v.Problems) == 0 {
		return protocol.Messagef("nothing has been delivered")
	}
	return protocol.Messagef("it is not ready (missing: %d, stale: %d, extra: %d, duplicates: %d, problems: %d)",
		len(v.Missing), len(v.Stale), len(v.Extra), len(v.Duplicates), len(v.Problems))
}
