package reconcile

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/ledger"
	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// presenceLimit bounds how much of the target's lists one call tells the ledger, and so how long it holds the link.
// That knowledge is a cache: what is left out is asked about when a closure needs it.
const presenceLimit = 100_000

// book is one call's work on one link, whose lock it holds. Nothing is written before save.
type book struct {
	linkView
	counters db.LockLinkRow
	desk     *desk

	partitions map[int32]*partition
	register   *register
	complete   map[int32]bool  // partitions whose unresolved discrepancies are all in the register
	added      map[group]int64 // to the totals

	bodies          map[bodyKey][]byte
	present, absent []protocol.ObjectKey
	heard           pair[bool]
	trendMoved      bool
	run             string // the named run of the latest comparison
}

func openBook(ctx context.Context, tx pgx.Tx, linkID int64) (b *book, err error) {
	b = &book{
		linkView:   linkView{tx: tx, q: db.New(tx)},
		partitions: map[int32]*partition{}, complete: map[int32]bool{},
		added: map[group]int64{}, bodies: map[bodyKey][]byte{},
	}
	if b.counters, err = b.q.LockLink(ctx, linkID); err != nil {
		return nil, fmt.Errorf("lock the link: %w", err)
	}
	// The settings are read under the lock, which a change of them takes too.
	if b.link, err = links.ByID(ctx, tx, linkID); err != nil {
		return nil, err
	}
	b.clock = newClock(b.counters.Now, b.link.Settings)
	b.desk, b.register = newDesk(b.clock, b.counters.LastStep), newRegister(b.counters.LastDiscrepancy)
	return b, b.load(ctx)
}

// sayPresent tells the ledger what a plain list of the target holds.
func (b *book) sayPresent(p *partition, items []protocol.Item) {
	for _, it := range items[:min(len(items), presenceLimit-len(b.present))] {
		b.present = append(b.present, protocol.ObjectKey{Entity: p.entity, UID: it.UID})
	}
}

// save writes all that has changed, in a number of statements that does not depend on how much that is.
func (b *book) save(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		b.saveDiscrepancies, b.saveTotals, b.savePartitions, b.saveParts, b.saveBodies, b.saveLink,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := ledger.SayPresence(ctx, b.tx, b.link.ID, b.present, b.absent); err != nil {
		return err
	}
	return database.Notify(ctx, b.tx, topic(b.link.Key))
}

func (b *book) saveLink(ctx context.Context) error {
	err := b.q.SaveLink(ctx, db.SaveLinkParams{
		LinkID: b.link.ID, LastPartition: b.counters.LastPartition, LastDiscrepancy: b.register.lastID, LastStep: b.desk.lastStep,
		Partitions: b.counters.Partitions, SourceHeard: b.heard.Source, TargetHeard: b.heard.Target, Now: b.clock.now,
	})
	if err != nil {
		return fmt.Errorf("save the link's counters: %w", err)
	}
	if !b.trendMoved || b.counters.Partitions == 0 {
		return nil
	}
	err = b.q.SaveTrendPoint(ctx, db.SaveTrendPointParams{
		LinkID: b.link.ID, At: b.clock.now, RunID: b.run, Open: b.totals.open(), Partitions: b.counters.Partitions,
	})
	if err != nil {
		return fmt.Errorf("save the trend: %w", err)
	}
	return nil
}

// load puts on the desk what earlier calls stored under the steps.
func (d *desk) load(ctx context.Context, v *linkView, steps []int64) error {
	var wanted []int64
	for _, step := range steps {
		if _, loaded := d.stored[step]; !loaded && d.isStored(step) {
			d.stored[step], wanted = nil, append(wanted, step)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	rows, err := v.q.FindParts(ctx, db.FindPartsParams{LinkID: v.link.ID, Steps: wanted})
	if err != nil {
		return fmt.Errorf("read the parts of a round: %w", err)
	}
	for i, row := range rows {
		d.stored[row.Step] = append(d.stored[row.Step], string(row.Data))
		rows[i].Data = nil // a long list should not be in memory twice
	}
	return nil
}

func (b *book) saveParts(ctx context.Context) error {
	if len(b.desk.dropped) > 0 {
		if err := b.q.DropParts(ctx, db.DropPartsParams{LinkID: b.link.ID, Steps: b.desk.dropped}); err != nil {
			return fmt.Errorf("drop the parts of a round: %w", err)
		}
	}
	var rows []db.SavePartsParams
	for step, parts := range b.desk.fresh {
		for _, p := range parts {
			rows = append(rows, db.SavePartsParams{LinkID: b.link.ID, Step: step, Start: p.start, Data: p.data})
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if _, err := b.q.SaveParts(ctx, rows); err != nil {
		return fmt.Errorf("save the parts of a round: %w", err)
	}
	return nil
}
