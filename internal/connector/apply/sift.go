package apply

import (
	"context"

	"sverka/internal/connector"
)

// sift runs try over all of things, in order and in as few runs as their faults allow. A run that ends in a Fault is
// halved until one thing is left, which goes to refuse; if that answers true, the thing is tried again.
//
// Runs grow again only after a success, so n faults in a row cost about n tries, and a lone one about 3 log n.
func sift[T any](things []T, try func([]T) error, refuse func(T, *Fault) (again bool)) error {
	size := len(things)
	suspects := 0 // the first so many things are known to hold a fault
	for len(things) > 0 {
		n := min(size, len(things))
		err := try(things[:n])
		fault := asFault(err)
		switch {
		case err == nil && suspects > n:
			things, suspects = things[n:], suspects-n
			size = (suspects + 1) / 2
		case err == nil:
			things, suspects, size = things[n:], 0, 2*n
		case fault == nil:
			return err
		case n > 1:
			suspects, size = n, n/2
		case !refuse(things[0], fault):
			things, suspects, size = things[1:], 0, 1
		}
	}
	return nil
}

// ask runs a query about items of one table, and refuses those of them that the database cannot even be asked about.
// query may be run more than once for an item, and must leave no trace of a run that fails.
func (b *batch) ask(ctx context.Context, items []*item, failed string, query func([]*item) error) error {
	var denied *Fault
	return sift(items, func(run []*item) error {
		if denied != nil {
			return denied
		}
		err := b.tx.Try(ctx, func() error { return query(run) })
		if fault := asFault(err); fault != nil && fault.Kind == Denied {
			denied = fault
		}
		return err
	}, func(it *item, fault *Fault) bool {
		b.fail(it, connector.Refused, failed+fault.Message)
		return false
	})
}
