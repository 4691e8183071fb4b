package agent

import (
	"context"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// The kinds of discrepancy that a write mends, in the order they are sent.
var (
	changedKinds  = []protocol.Kind{protocol.KindBodyMismatch, protocol.KindVersionMismatch}
	missingKinds  = []protocol.Kind{protocol.KindMissing}
	extraKinds    = []protocol.Kind{protocol.KindExtra}
	writableKinds = slices.Concat(changedKinds, missingKinds, extraKinds)
)

// wants says whether to offer the broker a repair of d, in a run with this policy. The broker has the last word: it
// holds whatever a guard or a decision forbids.
func wants(d *protocol.Discrepancy, policy protocol.Policy) bool {
	if d.SourceUID == nil || d.Decision != nil && d.Decision.Value == protocol.Accept {
		return false
	}
	switch d.Kind {
	case protocol.KindExtra:
		raised := policy.MaxAutoDelete != nil && d.Details.Reason == protocol.GuardMaxAutoDelete
		return d.Details.MovedTo == "" && (d.Action == protocol.ActionDelete || policy.Extra == protocol.ExtraDelete || raised)
	case protocol.KindMissing, protocol.KindBodyMismatch, protocol.KindVersionMismatch:
		conflict := d.Kind != protocol.KindMissing || d.Details.MovedFrom != ""
		return d.Action == protocol.ActionActualize || d.Action == protocol.ActionRepair || conflict && policy.Conflict == protocol.SourceWins
	case protocol.KindRefBroken:
		return d.Action == protocol.ActionActualize
	default:
		return false
	}
}

// auditedCopy is the if_match that keeps a repair from overwriting what the audit never saw.
func auditedCopy(d *protocol.Discrepancy) jsontext.Value {
	if target := d.Details.Target; target != nil && target.BodyHash != nil {
		return jsontext.Value(strconv.Quote(*target.BodyHash))
	}
	return absent
}

// wanted gives, a page at a time, the table's discrepancies of these kinds that the last audit saw and this run would mend.
func (s *source) wanted(ctx context.Context, t *pairing.Table, kinds []protocol.Kind, yield func([]protocol.Discrepancy) error) error {
	summary := s.summary[t.Entity]
	if t.Err != nil || s.errors[t.Entity] != "" {
		return nil
	}
	// A run's policy may overrule what the link's policy has accepted.
	overruled := summary.Accepted > 0 && (s.Policy.Extra == protocol.ExtraDelete || s.Policy.Conflict == protocol.SourceWins)
	for _, kind := range kinds {
		if summary.Open[kind] == 0 && !overruled {
			continue
		}
		query := protocol.DiscrepancyQuery{
			Paging:            protocol.Paging{Limit: protocol.MaxLimit},
			DiscrepancyFilter: protocol.DiscrepancyFilter{Status: protocol.DiscrepancyUnresolved, Kind: kind, Entity: t.Entity, RunID: s.runID},
		}
		for page, err := range s.link.Discrepancies(ctx, query) {
			if err != nil {
				return err
			}
			page = slices.DeleteFunc(page, func(d protocol.Discrepancy) bool {
				return !wants(&d, s.Policy) || s.troubles.wasAltered(key(t, *d.SourceUID))
			})
			if len(page) == 0 {
				continue
			}
			if !s.once {
				s.tried.add(page)
			}
			if err := yield(page); err != nil {
				return err
			}
		}
	}
	return nil
}

// confirmed reads the discrepancies' rows from a fresh snapshot of the source. It gives each row to
// write, and then, with no row, each extra that the source still lacks. The rest have changed since the audit, and wait for the next.
func (s *source) confirmed(ctx context.Context, snapshot connector.Snapshot, t *pairing.Table, page []protocol.Discrepancy, yield func(*protocol.Discrepancy, *connector.Row) error) error {
	uids, unseen := make([]string, len(page)), make(map[string]*protocol.Discrepancy, len(page))
	for i := range page {
		uids[i], unseen[*page[i].SourceUID] = *page[i].SourceUID, &page[i]
	}
	ambiguous, err := s.ambiguous(ctx, snapshot, t, uids)
	if err != nil {
		return err
	}
	err = s.lookup(ctx, snapshot, t, uids, func(uid string, r connector.Row) error {
		d := unseen[uid]
		if delete(unseen, uid); d == nil || d.Kind == protocol.KindExtra || d.Kind == protocol.KindMissing && r.Outside {
			return nil
		}
		if ambiguous[uid] {
			s.troubles.fail(key(t, uid), "unlike rows of the source have this key; remove all but one")
			return nil
		}
		return yield(d, &r)
	})
	if err != nil {
		return err
	}
	var extras []*protocol.Discrepancy
	for _, uid := range uids {
		if d := unseen[uid]; d != nil && d.Kind == protocol.KindExtra {
			delete(unseen, uid)
			extras = append(extras, d)
		}
	}
	extras, err = s.holdIfEmptied(ctx, snapshot, t, extras)
	if err != nil {
		return err
	}
	for _, d := range extras {
		if err := yield(d, nil); err != nil {
			return err
		}
	}
	return nil
}

// ambiguous finds the uids that unlike rows share, as they can where the source borrows the target's key.
func (s *source) ambiguous(ctx context.Context, snapshot connector.Snapshot, t *pairing.Table, uids []string) (map[string]bool, error) {
	if len(t.Source.Key) == 0 || len(t.Source.Table.Key) > 0 {
		return nil, nil
	}
	unlike, last := map[string]bool{}, map[string]row.Hash{}
	return unlike, s.lookup(ctx, snapshot, t, uids, func(uid string, r connector.Row) error {
		hash := t.Source.Hash(r.Values)
		if before, seen := last[uid]; seen && before != hash {
			unlike[uid] = true
		}
		last[uid] = hash
		return nil
	})
}

var hashSeed = maphash.MakeSeed()

// triedSet remembers which discrepancies a session has offered to repair, each with the decision it had then.
type triedSet map[uint64]struct{}

func triedKey(d *protocol.Discrepancy) uint64 {
	var decided int64
	if d.Decision != nil {
		decided = d.Decision.At.UnixMicro()
	}
	return maphash.String(hashSeed, d.ID) + uint64(decided)
}

func (s triedSet) add(page []protocol.Discrepancy) {
	for i := range page {
		s[triedKey(&page[i])] = struct{}{}
	}
}

func (s triedSet) has(d *protocol.Discrepancy) bool {
	_, ok := s[triedKey(d)]
	return ok
}
