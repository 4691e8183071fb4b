package audit

import (
	"context"
	"errors"
	"fmt"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// maxBrokenRefs bounds the broken references of one table, which travel in its reports.
const maxBrokenRefs = 100_000

var errTooManyBrokenRefs = errors.New("too many broken references")

// findBrokenRefs follows the references that only the config declares, since no foreign key vouches for those.
func (t *tableScan) findBrokenRefs(ctx context.Context, from *side.Side, snapshot connector.Snapshot) error {
	view := t.pair.View(from.Name)
	found := 0
	var b row.Builder
	for i, ref := range t.pair.Refs {
		if !ref.Configured {
			continue
		}
		err := snapshot.Dangling(ctx, view, i, func(r connector.Row) error {
			view.BuildNormal(&b, r.Values)
			id := string(t.pair.AppendPartition(nil, &b))
			if !t.covers(id) || r.Parents[i] == nil {
				return nil
			}
			if found == maxBrokenRefs {
				return errTooManyBrokenRefs
			}
			found++
			parent := side.Key(ref.Parent, view.Refs[i].Parent.KeyUID(r.Parents[i]))
			p := t.partition(id)
			p.brokenRefs = append(p.brokenRefs, protocol.ReportError{UID: protocol.Text(view.FirstUID(r.Values)), Ref: &parent})
			return nil
		})
		if errors.Is(err, errTooManyBrokenRefs) {
			from.Progress.Warn(fmt.Sprintf("%s has more than %d broken references on the %s; only so many are listed", t.pair.Entity, maxBrokenRefs, from.Name))
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}
