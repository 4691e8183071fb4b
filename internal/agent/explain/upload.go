package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/plan"
	"sverka/internal/protocol"
)

// AllRows, given to Upload, stands for every open discrepancy.
const AllRows = math.MaxInt

// UploadListed gives the broker both copies of the rows that Describe listed, for the console to show.
func (e *Explainer) UploadListed(ctx context.Context) error {
	u := &uploader{explainer: e, room: AllRows}
	for _, t := range e.tables {
		for _, d := range t.result.Rows[:min(len(t.result.Rows), listedRows)] { // a dry run lists more
			if err := u.add(ctx, d.ID, d.Kind); err != nil {
				return err
			}
		}
	}
	return u.flush(ctx)
}

// Upload gives the broker both copies of so many rows, after Describe. The tables take turns, each with its sample spread
// over its columns and patterns. Any room that is left goes to the oldest other discrepancies.
func (e *Explainer) Upload(ctx context.Context, rows int) error {
	u := &uploader{explainer: e, room: rows}
	inSample := map[string]bool{}
	var queues [][]*sampled
	for _, t := range e.tables {
		spread, _ := t.spread()
		queues = append(queues, spread)
	}
	for turn := 0; len(queues) > 0; turn++ {
		queues = slices.DeleteFunc(queues, func(queue []*sampled) bool { return turn >= len(queue) })
		for _, queue := range queues {
			inSample[queue[turn].ID] = true
			if err := u.add(ctx, queue[turn].ID, queue[turn].Kind); err != nil {
				return err
			}
		}
	}
	for _, t := range e.tables {
		if err := u.addOthers(ctx, t, inSample); err != nil {
			return err
		}
	}
	return u.flush(ctx)
}

// uploader has both sides upload rows, a batch at a time.
type uploader struct {
	explainer *Explainer
	room      int
	ids       []string
}

func (u *uploader) addOthers(ctx context.Context, t *table, inSample map[string]bool) error {
	if t.whole || u.room == 0 {
		return nil
	}
	e := u.explainer
	for page, err := range e.source().Link.Discrepancies(ctx, queryOf(e.filter(t.pair.Entity), protocol.MaxLimit)) {
		if err != nil || u.room == 0 {
			return err
		}
		for _, d := range page {
			if !e.isOfOpenRow(&d) || inSample[d.ID] {
				continue
			}
			if err := u.add(ctx, d.ID, d.Kind); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *uploader) add(ctx context.Context, id string, kind protocol.Kind) error {
	if u.room == 0 || !slices.Contains(plan.MendableKinds, kind) {
		return nil
	}
	u.room--
	u.ids = append(u.ids, id)
	if len(u.ids) < protocol.MaxLimit {
		return nil
	}
	return u.flush(ctx)
}

func (u *uploader) flush(ctx context.Context) error {
	ids := u.ids
	if len(ids) == 0 {
		return nil
	}
	u.ids = nil
	source := u.explainer.source()
	if err := source.Link.RequestBodies(ctx, ids); err != nil {
		return err
	}
	var asking errgroup.Group
	asking.Go(func() error {
		_, err := u.explainer.ask(ctx, question{Upload: true})
		return err
	})
	_, err := audit.UploadCopies(ctx, source, 0)
	return cmp.Or(err, asking.Wait())
}
