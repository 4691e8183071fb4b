package completeness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/broker/completeness/internal/db"
	"sverka/internal/protocol"
)

// Waive makes a key of the day's roster optional for that day alone, on record with who and why.
func (s *Service) Waive(ctx context.Context, key protocol.DayKey, member, reason, by string) (protocol.Verdict, error) {
	if strings.TrimSpace(reason) == "" {
		return protocol.Verdict{}, protocol.Invalid("reason is required and cannot be empty")
	}
	if err := cmp.Or(protocol.CheckName("key", member), protocol.CheckText("reason", reason)); err != nil {
		return protocol.Verdict{}, err
	}
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (none protocol.Verdict, err error) {
		if d.roster == nil || !slices.ContainsFunc(d.roster.Members, func(m protocol.Member) bool { return string(m.Key) == member }) {
			return none, protocol.NotFound("the key %q is not on the roster of %s", member, key.Date)
		}
		err = q.PutWaiver(ctx, db.PutWaiverParams{DatasetID: d.dataset.id, Day: d.date, Key: member, Reason: reason, WaivedBy: by})
		if err != nil {
			return none, fmt.Errorf("store waiver: %w", err)
		}
		d.waivers = append(d.waivers, protocol.Waiver{Key: member})
		return d.verdict(), nil
	})
}

// Unwaive takes a waiver back, so that the key is owed again.
func (s *Service) Unwaive(ctx context.Context, key protocol.DayKey, member string) (protocol.Verdict, error) {
	return writeDay(ctx, s, key, func(q *db.Queries, d *day) (none protocol.Verdict, err error) {
		at := slices.IndexFunc(d.waivers, func(w protocol.Waiver) bool { return w.Key == member })
		if at < 0 {
			return none, protocol.NotFound("%s has no waiver for %q", key.Date, member)
		}
		if err := q.DeleteWaiver(ctx, db.DeleteWaiverParams{DatasetID: d.dataset.id, Day: d.date, Key: member}); err != nil {
			return none, fmt.Errorf("delete waiver: %w", err)
		}
		d.waivers = slices.Delete(d.waivers, at, at+1)
		return d.verdict(), nil
	})
}
