package odata

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"sverka/internal/connector"
	"sverka/internal/graph"
)

// writer is a connector.Writer.
type writer struct {
	db      *Database
	options connector.WriteOptions
	lock    *flock.Flock

	// folder holds the lock and the trials of this infobase.
	folder string

	// keepsKeys has the sets in which 1C has been seen to keep the key of a new object.
	keepsKeys map[string]bool
}

// Writer takes a lock in the data folder, since 1C has none to give. A writer with another folder does not see it.
func (d *Database) Writer(_ context.Context, options connector.WriteOptions) (connector.Writer, error) {
	if err := d.Capabilities().CheckRepair(options.Permits); err != nil {
		return nil, err
	}
	dataDir, err := options.DataDir()
	if err != nil {
		return nil, err
	}
	w := &writer{db: d, options: options, folder: filepath.Join(dataDir, "1c", d.instance()), keepsKeys: map[string]bool{}}
	if err := os.MkdirAll(w.folder, 0o700); err != nil {
		return nil, fmt.Errorf("writing to 1C needs a --data-dir for its lock: %w", err)
	}
	w.lock = flock.New(filepath.Join(w.folder, "lock"))
	locked, err := w.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("writing to 1C needs a --data-dir for its lock: %w", err)
	}
	if !locked {
		return nil, errors.New("another Sverka is writing to this infobase; wait until it ends")
	}
	return w, nil
}

func (w *writer) Close() { _ = w.lock.Close() } // The lock goes with the process at the latest.

// batch is the state of one Apply.
type batch struct {
	*writer
	*service

	snapshot *snapshot
	views    []*connector.View

	// present has, by GUID, the objects that may be referred to: 1C has them, or they are of the cycle being written.
	present map[string]bool

	// failed has, by GUID, the objects that the batch was to insert and did not.
	failed map[string]*unit

	// inScope has the uids that meet a view's filter, once that had to be known.
	inScope map[*connector.View]map[string]bool
}

// Apply implements connector.Writer.
func (w *writer) Apply(ctx context.Context, views []*connector.View, changes []connector.Change) ([]connector.Outcome, error) {
	snapshot, err := w.db.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	b := &batch{
		writer:   w,
		service:  snapshot.service,
		snapshot: snapshot,
		views:    views,
		present:  map[string]bool{},
		failed:   map[string]*unit{},
		inScope:  map[*connector.View]map[string]bool{},
	}
	items, units, err := b.gather(ctx, changes)
	if err != nil {
		return nil, err
	}
	for _, cycle := range inOrder(units) {
		if err := b.writeCycle(ctx, cycle); err != nil {
			return nil, stopped(units, err)
		}
	}
	var outcomes []connector.Outcome
	for _, it := range items {
		if it.failure != nil {
			outcomes = append(outcomes, connector.Outcome{Change: it.index, Reason: it.failure.reason, Message: it.failure.message})
		}
	}
	return outcomes, nil
}

// inOrder returns the units in cycles and alone, each after those that it refers to.
func inOrder(units []*unit) [][]*unit {
	nodeOf := map[string]int32{}
	for i, u := range units {
		if u.set.isObject() {
			nodeOf[u.guid()] = int32(i)
		}
	}
	references := graph.New(len(units), func(add func(from, to int32)) {
		for i, u := range units {
			for _, guid := range u.mentions() {
				if parent, inBatch := nodeOf[guid]; inBatch {
					add(int32(i), parent)
				}
			}
		}
	})
	return graph.Groups(references, units)
}

// writeCycle writes objects that refer to each other, or one alone. 1C takes a reference to an object that is yet to come.
func (b *batch) writeCycle(ctx context.Context, cycle []*unit) error {
	for _, u := range cycle {
		b.present[u.guid()] = u.set.isObject()
	}
	for _, u := range cycle {
		err := b.write(ctx, u)
		if refused, ok := errors.AsType[*failure](err); ok {
			u.refuse(refused)
		} else if err != nil {
			return fmt.Errorf("%s: %w", u.name(), err)
		}
		u.ended = true
		if u.set.isObject() && u.stored == nil {
			b.present[u.guid()] = false
			if u.failure() != nil {
				b.failed[u.guid()] = u
			}
		}
	}
	for _, u := range cycle {
		if parent := b.failedParent(u); parent != nil && u.sent && u.failure() == nil {
			u.items[0].failure = refuse(connector.Altered, "it refers to %s, which was refused after it was written", parent.name())
		}
	}
	return nil
}

func (b *batch) failedParent(u *unit) *unit {
	mentions := u.mentions()
	if i := slices.IndexFunc(mentions, func(guid string) bool { return b.failed[guid] != nil }); i >= 0 {
		return b.failed[mentions[i]]
	}
	return nil
}

// stopped says what a batch had written when it met an error.
func stopped(units []*unit, cause error) error {
	partial := &connector.PartialError{Err: cause}
	for _, u := range units {
		for _, it := range u.items {
			switch {
			case u.ended && (it.failure == nil || it.failure.reason == connector.Altered):
				partial.Written = append(partial.Written, it.index)
			case !u.ended && u.sent:
				partial.InDoubt++
			}
		}
	}
	return partial
}
