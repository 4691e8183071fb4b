// Package agent audits and repairs real databases through a broker.
//
// Its two halves know each other only through the broker, over HTTP. The source half leads: it opens a session with a
// note on the link, and says there whether to audit or to apply. The target half follows. Run plays both halves once
// in one process; Serve plays one of them for good.
package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"sverka/internal/client"
	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// longPoll is how long the broker may hold a question that has no answer yet. It is below the idle limit of common proxies.
const longPoll = 25 * time.Second

// Options say what to do and how. The zero value audits every table.
type Options struct {
	Config    *config.Config
	Selection pairing.Selection

	// Jobs is how many tables, or ranges of a large one, a side reads at once.
	Jobs int

	// Settle is how long the target waits before it reads a differing row again, when it cannot tell what feeds it.
	Settle time.Duration

	// Repair lets the source send rows and the target write them.
	Repair bool

	// DryRun works out what a repair would do, in place of doing it.
	DryRun bool

	// Policy stands in for the link's settings in this run's packets.
	Policy protocol.Policy

	TriggersOff bool

	// AllowReverse lets a repair write to a target that feeds the source by replication.
	AllowReverse bool

	// NoBodies keeps a one-off run from uploading the rows of a sample of its discrepancies.
	NoBodies bool

	// Incremental, when set, loads what changed since the last run: Run does so in place of an audit, and Serve between audits.
	Incremental *Incremental

	Progress Progress
}

// Progress hears how a run goes. It must be safe for concurrent use.
type Progress interface {
	// Step begins a piece of work on about so many rows, or an unknown number if 0.
	Step(text string, rows int64)
	Add(rows int64)
	Warn(text string)
}

// Opener connects to a side's database.
type Opener func(ctx context.Context) (connector.Database, error)

// side is what the two halves have alike.
type side struct {
	Options

	name  protocol.Side
	db    connector.Database
	link  *client.Link
	notes string // the name of both sides' notes
	offer pairing.Offer
	plan  *pairing.Plan

	// published is the revision of this side's note, or 0 if that is not known.
	published int64

	// otherFed says that this is the source of a target that replication feeds, which needs its position.
	otherFed bool

	// stalled says that waiting for replication has failed once in this session, and is not tried again.
	stalled bool
}

func connect(ctx context.Context, name protocol.Side, open Opener, link *client.Link, notes string, options Options) (*side, error) {
	if options.Config == nil {
		options.Config = &config.Config{}
	}
	options.Jobs = max(options.Jobs, 1)
	db, err := open(ctx)
	if err != nil {
		return nil, fmt.Errorf("connect to the %s: %w", name, err)
	}
	return &side{Options: options, name: name, db: db, link: link, notes: notes}, nil
}

func (s *side) readCatalog(ctx context.Context) error {
	catalog, err := s.db.Catalog(ctx)
	if err != nil {
		return fmt.Errorf("list the tables of the %s: %w", s.name, err)
	}
	s.offer = pairing.Offer{Catalog: catalog, Selection: s.Selection, Repairs: s.Repair, AllowReverse: s.AllowReverse}
	return nil
}

// inSnapshot reads from a fresh snapshot.
func (s *side) inSnapshot(ctx context.Context, read func(connector.Snapshot) error) error {
	snapshot, err := s.db.Snapshot(ctx)
	if err != nil {
		return fmt.Errorf("read the %s: %w", s.name, err)
	}
	defer snapshot.Close()
	return read(snapshot)
}

// lookup gives this side's own rows with these uids; see connector.Lookup.
func (s *side) lookup(ctx context.Context, snapshot connector.Snapshot, t *pairing.Table, uids []string, yield func(string, connector.Row) error) error {
	if err := connector.Lookup(ctx, snapshot, t.View(s.name), uids, yield); err != nil {
		return fmt.Errorf("look up rows of %s on the %s: %w", t.Entity, s.name, err)
	}
	return nil
}

// present tells which of the objects this side has now. It knows nothing of a table that is not paired.
func (s *side) present(ctx context.Context, keys []protocol.ObjectKey) (map[protocol.ObjectKey]bool, error) {
	present := map[protocol.ObjectKey]bool{}
	if len(keys) == 0 {
		return present, nil
	}
	return present, s.inSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return s.lookupKeys(ctx, snapshot, keys, func(t *pairing.Table, uid string, _ connector.Row) error {
			present[key(t, uid)] = true
			return nil
		})
	})
}

// lookupKeys is lookup for objects of any paired tables.
func (s *side) lookupKeys(ctx context.Context, snapshot connector.Snapshot, keys []protocol.ObjectKey, yield func(*pairing.Table, string, connector.Row) error) error {
	uids := map[string][]string{}
	for _, k := range keys {
		uids[k.Entity] = append(uids[k.Entity], string(k.UID))
	}
	for _, entity := range slices.Sorted(maps.Keys(uids)) {
		t := s.paired(entity)
		if t == nil {
			continue
		}
		if err := s.lookup(ctx, snapshot, t, uids[entity], func(uid string, r connector.Row) error { return yield(t, uid, r) }); err != nil {
			return err
		}
	}
	return nil
}

// paired finds an entity's table, or nil if it has none that can be read and written.
func (s *side) paired(entity string) *pairing.Table {
	if t := s.plan.Table(entity); t != nil && t.Err == nil {
		return t
	}
	return nil
}

func key(t *pairing.Table, uid string) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: t.Entity, UID: protocol.Text(uid)}
}

// sleep answers the cause if the context ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
