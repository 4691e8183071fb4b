package plan

import (
	"context"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// confirm reads the discrepancies' rows from the source as it is now. It gives a write for each missing or changed row
// that is still there, and then a delete for each extra that the source still lacks. The rest have changed since the
// audit, and wait for the next.
func (p *Plan) confirm(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, page []protocol.Discrepancy, add func(Change) error) error {
	uids := make([]string, len(page))
	notFound := make(map[string]*protocol.Discrepancy, len(page))
	for i := range page {
		uids[i] = *page[i].SourceUID
		notFound[uids[i]] = &page[i]
	}
	ambiguous, err := p.ambiguousUIDs(ctx, snapshot, table, uids)
	if err != nil {
		return err
	}

	err = p.Audit.Source.Lookup(ctx, snapshot, table, uids, func(uid string, r connector.Row) error {
		d := notFound[uid]
		delete(notFound, uid)
		switch {
		case d == nil: // another row with this uid came first
			return nil
		case d.Kind == protocol.KindExtra: // the source has it after all
			return nil
		case d.Kind == protocol.KindMissing && r.Outside: // it has left the source's filter
			return nil
		case ambiguous[uid]:
			p.Outcomes.Fail(side.Key(table, uid), "unlike rows of the source have this key; remove all but one")
			return nil
		}
		return add(Change{Table: table, UID: uid, Row: r, IfMatch: auditedHash(d), Cause: d})
	})
	if err != nil {
		return err
	}

	var extras []*protocol.Discrepancy
	for _, uid := range uids {
		if d := notFound[uid]; d != nil && d.Kind == protocol.KindExtra {
			delete(notFound, uid)
			extras = append(extras, d)
		}
	}
	extras, err = p.holdIfEmptied(ctx, snapshot, table, extras)
	if err != nil {
		return err
	}
	for _, d := range extras {
		if err := add(Change{Table: table, UID: *d.SourceUID, Delete: true, IfMatch: auditedHash(d), Cause: d}); err != nil {
			return err
		}
	}
	return nil
}

// auditedHash is the exact hash of the target's row. The target's recheck gave it as the item's body_hash, and the broker
// kept it on the discrepancy.
func auditedHash(d *protocol.Discrepancy) string {
	if target := d.Details.Target; target != nil && target.BodyHash != nil {
		return *target.BodyHash
	}
	return connector.Absent
}

// ambiguousUIDs finds those that unlike rows share, as they can where the source borrows the target's key, or
// a rule makes one of two keys.
// It is a lookup of its own, so that confirm need hold no row.
func (p *Plan) ambiguousUIDs(ctx context.Context, snapshot connector.Snapshot, table *pairing.Table, uids []string) (map[string]bool, error) {
	if len(table.Source.Key) == 0 || len(table.Source.Table.Key) > 0 && !table.KeyIsDeclared && !table.Source.KeyHasRules() {
		return nil, nil
	}
	ambiguous := map[string]bool{}
	lastHash := map[string]row.Hash{}
	err := p.Audit.Source.Lookup(ctx, snapshot, table, uids, func(uid string, r connector.Row) error {
		hash := table.Source.Hash(r.Values)
		if before, seen := lastHash[uid]; seen && before != hash {
			ambiguous[uid] = true
		}
		lastHash[uid] = hash
		return nil
	})
	return ambiguous, err
}
