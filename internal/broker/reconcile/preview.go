package reconcile

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// namedLateRows is how many of the rows that a decision comes too late for an answer names.
const namedLateRows = 1000

// Preview says how many discrepancies a decision names, how many of the target's objects would then be due to be
// written, and for which it is too late. It changes nothing, and needs no expected_count.
func (s *Service) Preview(ctx context.Context, request protocol.DecisionRequest) (protocol.DecisionPreview, error) {
	selections, err := selectionsOf(request)
	if err != nil {
		return protocol.DecisionPreview{}, err
	}
	sum := previewSum{value: request.Decision, pageSize: s.SliceItems}
	for _, selected := range selections {
		_, err := read(ctx, s, selected.link, func(tx *store.Tx) (*lateCheck, error) { return sum.add(ctx, tx, selected) })
		if err != nil {
			return protocol.DecisionPreview{}, err
		}
	}
	return sum.result(), nil
}

// previewSum adds up a decision's preview over its links.
type previewSum struct {
	value    protocol.DecisionValue
	pageSize int

	preview  protocol.DecisionPreview
	versions uint64 // the sum of versionOf
}

// add takes in one link's discrepancies, and returns the check that it made on them.
func (p *previewSum) add(ctx context.Context, tx *store.Tx, selected selection) (*lateCheck, error) {
	totals, err := tx.Totals.All(ctx)
	if err != nil {
		return nil, err
	}
	policy, err := tx.Totals.Policy(ctx)
	if err != nil {
		return nil, err
	}
	check, err := newLateCheck(ctx, tx, p.value, policy)
	if err != nil {
		return nil, err
	}
	effect := discrepancy.NewPreview(p.value)
	err = selected.each(ctx, tx, p.pageSize, func(page []store.Match) error {
		for _, match := range page {
			effect.Add(match.Group, match.UID)
			p.versions += versionOf(tx.Link.ID, match)
		}
		p.preview.Count += int64(len(page))
		_, late, err := check.split(ctx, page)
		tooLate := &p.preview.TooLate
		tooLate.Count += int64(len(late))
		tooLate.First = append(tooLate.First, late[:min(len(late), namedLateRows-len(tooLate.First))]...)
		return err
	})
	writes := effect.Writes(totals, policy)
	p.preview.Inserted += writes.Inserted
	p.preview.Overwritten += writes.Overwritten
	p.preview.Deleted += writes.Deleted
	return check, err
}

// result gives the preview its version. That leaves out for which rows it is too late, which a running repair changes all the time.
func (p *previewSum) result() protocol.DecisionPreview {
	preview := p.preview
	preview.Version = fmt.Sprintf("%016x", xxhash.Sum64String(fmt.Sprint(p.value, p.versions, preview.Count, preview.Writes)))
	return preview
}

// versionOf changes when a discrepancy is decided or resolved, or shows other copies. It does not when it is only seen again.
func versionOf(linkID int64, match store.Match) uint64 {
	text := make([]byte, 0, 32)
	for _, n := range [...]int64{linkID, match.Key.ID, int64(match.Group.Standing), match.ChangedAt.UnixMicro()} {
		text = binary.LittleEndian.AppendUint64(text, uint64(n))
	}
	return xxhash.Sum64(text)
}
