package reconcile

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// lateCheck finds the discrepancies whose write a decision can no longer stop: the target has taken it in a batch, or has
// applied it since the partition was last compared. A write that is only queued is stopped when its batch is made.
type lateCheck struct {
	tx     *store.Tx
	value  protocol.DecisionValue
	policy discrepancy.Policy

	// out is read before any attempt is, so an object whose batch is acknowledged meanwhile is seen in one or the other.
	out map[protocol.ObjectKey]string
}

// newLateCheck needs the policy with the names of all the link's entities that have discrepancies.
func newLateCheck(ctx context.Context, tx *store.Tx, value protocol.DecisionValue, policy discrepancy.Policy) (*lateCheck, error) {
	out, err := ledger.ObjectsOut(ctx, tx.DB, tx.Link.ID)
	return &lateCheck{tx: tx, value: value, policy: policy, out: out}, err
}

func (c *lateCheck) objectOf(match store.Match) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: c.policy.Entities[match.Group.EntityID], UID: protocol.Text(match.UID)}
}

// split returns the keys of those that the decision is in time for, and the others.
func (c *lateCheck) split(ctx context.Context, page []store.Match) (inTime []store.DiscrepancyKey, late []protocol.LateRow, err error) {
	objects := newDeliveryQuery()
	for _, match := range page {
		if discrepancy.MayStopWrite(c.value, match.Group, c.policy) {
			objects.add(c.objectOf(match), match.ChangedAt)
		}
	}
	applied, err := objects.find(ctx, c.tx, protocol.ObjectApplied)
	if err != nil {
		return nil, nil, err
	}
	var partitionIDs []int32
	for _, match := range page {
		if applied[c.objectOf(match)] != nil {
			partitionIDs = append(partitionIDs, match.Key.PartitionID)
		}
	}
	if err := c.tx.Partitions.Load(ctx, partitionIDs); err != nil {
		return nil, nil, err
	}

	for _, match := range page {
		object := c.objectOf(match)
		row := protocol.LateRow{Entity: object.Entity, UID: object.UID, PacketID: c.out[object]}
		if write := applied[object]; write != nil && !c.comparedSince(match, write.At) {
			row.PacketID = write.PacketID
			row.Written = true
		}
		if row.PacketID == "" || !discrepancy.MayStopWrite(c.value, match.Group, c.policy) {
			inTime = append(inTime, match.Key)
			continue
		}
		row.ID = discrepancyID(c.tx.Link.ID, match.Key)
		late = append(late, row)
	}
	return inTime, late, nil
}

// comparedSince reports whether a comparison has left the discrepancy standing after a write, as when a trigger undoes it.
func (c *lateCheck) comparedSince(match store.Match, written time.Time) bool {
	p := c.tx.Partitions.Get(match.Key.PartitionID)
	return match.ChangedAt.After(written) || p != nil && p.State.Outcome.ComparedAt != nil && p.State.Outcome.ComparedAt.After(written)
}

func tooLateProblem(late protocol.TooLate) error {
	const mostNamed = 20
	var names []string
	for _, row := range late.First[:min(len(late.First), mostNamed)] {
		names = append(names, fmt.Sprintf("%s %q (%s)", row.Entity, row.UID, row.PacketID))
	}
	return protocol.Conflict("it is too late for %d of these: the target has written them, or is writing them now. They include %s. "+
		"Nothing was decided; skip_too_late decides the others", late.Count, strings.Join(names, ", "))
}
