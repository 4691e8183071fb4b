package reconcile

import (
	"cmp"
	"context"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// Forget drops retired partitions from every list and total. Their discrepancies end as resolved, so that
// a client of the changes feed learns of it.
func (s *Service) Forget(ctx context.Context, scope protocol.Scope, by protocol.Actor) (protocol.Forgotten, error) {
	if err := cmp.Or(scope.LinkKey.Validate(), protocol.CheckName("prefix", scope.Prefix)); err != nil {
		return protocol.Forgotten{}, err
	}
	return s.forgetMatching(ctx, scope.LinkKey, protocol.PartitionFilter{Prefix: scope.Prefix}, by)
}

// ForgetEntity is Forget for all the partitions of one entity.
func (s *Service) ForgetEntity(ctx context.Context, key protocol.LinkKey, entity string, by protocol.Actor) (protocol.Forgotten, error) {
	if err := cmp.Or(key.Validate(), protocol.CheckName("entity", entity)); err != nil {
		return protocol.Forgotten{}, err
	}
	return s.forgetMatching(ctx, key, protocol.PartitionFilter{Entity: entity}, by)
}

func (s *Service) forgetMatching(ctx context.Context, key protocol.LinkKey, filter protocol.PartitionFilter, by protocol.Actor) (protocol.Forgotten, error) {
	return write(ctx, s, byKey(key), func(tx *store.Tx) (protocol.Forgotten, error) {
		partitions, err := tx.Partitions.LoadMatching(ctx, filter)
		if err != nil || len(partitions) == 0 {
			return protocol.Forgotten{}, err
		}
		if err := s.forget(ctx, tx, partitions); err != nil {
			return protocol.Forgotten{}, err
		}
		err = links.Log(ctx, tx.DB, tx.Link.ID, by, links.ActionForget, describeScope(len(partitions), filter))
		return protocol.Forgotten{Forgotten: int64(len(partitions))}, err
	})
}

// forget takes small partitions together, and a large one in slices.
func (s *Service) forget(ctx context.Context, tx *store.Tx, partitions []*store.Partition) error {
	var small []*store.Partition
	var held int64
	for _, p := range partitions {
		result := round.Forget(p.State, tx.Parts.Input(s.SliceItems))
		tx.Partitions.Apply(p, &result)

		var err error
		switch unresolved := p.Unresolved.Sum(); {
		case unresolved > int64(s.SliceItems):
			err = s.forgetInSlices(ctx, tx, p)
		case held+unresolved > int64(s.SliceItems):
			err = forgetDiscrepancies(ctx, tx, small, compare.Range{})
			small = []*store.Partition{p}
			held = unresolved
		default:
			small = append(small, p)
			held += unresolved
		}
		if err != nil {
			return err
		}
	}
	tx.Activity.MoveTrend()
	return forgetDiscrepancies(ctx, tx, small, compare.Range{})
}

func (s *Service) forgetInSlices(ctx context.Context, tx *store.Tx, p *store.Partition) error {
	var rest compare.Range
	for {
		last, err := tx.Discrepancies.SliceEnd(ctx, p, rest.First, s.SliceItems)
		if err != nil {
			return err
		}
		slice := rest.EndingBy(last)
		if err := forgetDiscrepancies(ctx, tx, []*store.Partition{p}, slice); err != nil || slice.IsLast() {
			return err
		}
		rest = slice.Next()
	}
}

func forgetDiscrepancies(ctx context.Context, tx *store.Tx, partitions []*store.Partition, within compare.Range) error {
	ids := make([]int32, len(partitions))
	for i, p := range partitions {
		ids[i] = p.ID
	}
	if err := tx.Discrepancies.LoadUnresolved(ctx, partitions, within); err != nil {
		return err
	}
	if err := tx.Discrepancies.LoadOtherHalves(ctx, ids); err != nil {
		return err
	}
	tx.Discrepancies.Set.Forget(ids, tx.Discrepancies.Context())
	return tx.Flush(ctx)
}
