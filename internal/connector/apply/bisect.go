package apply

import (
	"context"

	"sverka/internal/connector"
)

// bisect runs try over all of pieces, in order and in as few runs as their faults allow. A run that ends in a Fault is
// halved until one piece is left, which goes to refuse; if that returns true, the piece is tried again.
//
// Runs grow again only after a success, so n faults in a row cost about n tries, and a lone one about 3 log n.
func bisect[T any](pieces []T, try func([]T) error, refuse func(T, *Fault) (again bool)) error {
	size := len(pieces)
	suspects := 0 // the first so many pieces are known to hold a fault
	for len(pieces) > 0 {
		n := min(size, len(pieces))
		err := try(pieces[:n])
		fault := AsFault(err)
		switch {
		case err == nil && suspects > n:
			pieces = pieces[n:]
			suspects -= n
			size = (suspects + 1) / 2
		case err == nil:
			pieces = pieces[n:]
			suspects = 0
			size = 2 * n
		case fault == nil:
			return err
		case n > 1:
			suspects = n
			size = n / 2
		case !refuse(pieces[0], fault):
			pieces = pieces[1:]
			suspects = 0
			size = 1
		}
	}
	return nil
}

// queryItems runs a query about items of one table, and refuses those of them that the database cannot even be asked about.
// query may be run more than once for an item, and must leave no trace of a run that fails.
func (b *batch) queryItems(ctx context.Context, items []*item, failed string, query func([]*item) error) error {
	var denied *Fault
	return bisect(items, func(run []*item) error {
		if denied != nil {
			return denied
		}
		err := b.tx.Try(ctx, func() error { return query(run) })
		if fault := AsFault(err); fault != nil && fault.Kind == Denied {
			denied = fault
		}
		return err
	}, func(it *item, fault *Fault) bool {
		b.fail(it, connector.Refused, failed+fault.Message)
		return false
	})
}
