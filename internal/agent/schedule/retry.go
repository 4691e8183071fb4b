package schedule

import (
	"context"
	"time"

	"sverka/internal/protocol"
)

const (
	firstRetryPause = 5 * time.Second
	maxRetryPause   = time.Hour

	// restFactor keeps the retries to a small share of the time, since each audits its partitions again.
	restFactor = 20
)

// Retry says when to try again the deletes and the approved writes that the target has refused. What was in their way
// may go at any time, and nothing tells the agent. The zero value has nothing to try.
type Retry struct {
	at       time.Time // zero while none is planned
	pause    time.Duration
	underway bool
}

// After plans the next try, when a session that began at this time has ended.
func (r *Retry) After(began, now time.Time, refused bool) {
	switch {
	case r.underway:
		r.underway = false
		r.pause = min(2*r.pause, maxRetryPause)
		r.at = now.Add(max(r.pause, restFactor*now.Sub(began)))
	case refused:
		r.pause = firstRetryPause
		r.at = now.Add(r.pause)
	}
}

// AddIfDue adds the partitions of those rows, if the time has come. With onlyApproved, a policy's deletes are left out.
func (r *Retry) AddIfDue(ctx context.Context, due *Due, now time.Time, onlyApproved bool) error {
	if r.at.IsZero() || now.Before(r.at) {
		return nil
	}
	r.at = time.Time{}
	for _, action := range []protocol.Action{protocol.ActionDelete, protocol.ActionRepair, protocol.ActionActualize} {
		query := protocol.DiscrepancyQuery{DiscrepancyFilter: protocol.DiscrepancyFilter{Action: action}, Include: "refused"}
		for page, err := range due.last.Source.Link.Discrepancies(ctx, query) {
			if err != nil {
				return err
			}
			for i := range page {
				d := &page[i]
				if d.Refused != nil && (d.Decision != nil || action == protocol.ActionDelete && !onlyApproved) {
					due.add(d.Entity, d.PartitionID, d.Details.MovedFrom)
				}
			}
		}
	}
	r.underway = due.Any()
	return nil
}
