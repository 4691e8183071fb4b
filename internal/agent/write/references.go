package write

import (
	"context"
	"fmt"

	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// maxTransactions bounds those of one batch; a chain of references would otherwise take one a row.
const maxTransactions = 16

// refChecker keeps a row from arriving before its parent where no foreign key of the target does, and finds out which
// parent a row lacked where one did.
type refChecker struct {
	target *side.Side

	// unenforced has the references that no foreign key of the target checks.
	unenforced map[tableRef]bool
}

// tableRef is a reference from one entity to another.
type tableRef struct {
	child  string
	parent string
}

func newRefChecker(target *side.Side, settings protocol.Settings) refChecker {
	checker := refChecker{target: target, unenforced: map[tableRef]bool{}}
	if settings.OnUnavailable == protocol.UnavailableDeliver {
		return checker // this target tolerates a reference that leads nowhere
	}
	for _, table := range target.Pairing.Paired() {
		for _, ref := range table.Refs {
			if !ref.Enforced {
				checker.unenforced[tableRef{child: table.Entity, parent: ref.Parent.Entity}] = true
			}
		}
	}
	return checker
}

func (c refChecker) isUnenforced(object *protocol.BatchObject, ref protocol.ObjectKey) bool {
	return c.unenforced[tableRef{child: object.Entity, parent: ref.Entity}]
}

// transactions cuts a batch before a row whose parent comes earlier in it, where no foreign key joins the two: were the
// parent refused in the same transaction, nothing would stop the child. A batch with no such row stays whole.
func (c refChecker) transactions(objects []protocol.BatchObject) [][]protocol.BatchObject {
	if len(c.unenforced) == 0 {
		return [][]protocol.BatchObject{objects}
	}
	var transactions [][]protocol.BatchObject
	start := 0      // of the transaction being gathered
	groupStart := 0 // of the object's group, which is never cut
	indexOf := map[protocol.ObjectKey]int{}
	for i := range objects {
		object := &objects[i]
		if i > 0 && (object.Group == "" || object.Group != objects[i-1].Group) {
			groupStart = i
		}
		for _, ref := range object.Refs {
			parent, inBatch := indexOf[ref]
			inTransaction := inBatch && start <= parent && parent < groupStart
			if inTransaction && c.isUnenforced(object, ref) && len(transactions) < maxTransactions-1 {
				transactions = append(transactions, objects[start:groupStart])
				start = groupStart
			}
		}
		indexOf[object.Key()] = i
	}
	return append(transactions, objects[start:])
}

// refuseUnenforced refuses the objects with a reference that leads nowhere and that no foreign key would catch.
func (c refChecker) refuseUnenforced(ctx context.Context, objects []protocol.BatchObject, refused refusals) error {
	if len(c.unenforced) == 0 {
		return nil
	}
	broken, err := c.brokenRefs(ctx, objects, refused, func(i int, ref protocol.ObjectKey) bool {
		return c.isUnenforced(&objects[i], ref)
	})
	for i, ref := range broken {
		refused[i] = protocol.AckFailure{
			Reason:  protocol.ReasonRefBroken,
			Ref:     &ref,
			Message: fmt.Sprintf("it refers to %s %s, which the target lacks", ref.Entity, ref.UID),
		}
	}
	return err
}

// nameBroken finds which reference a foreign key objected to, so that the broker can ask the source for that row.
// If the target has them all, the key leads outside the paired tables, and the failure is final.
func (c refChecker) nameBroken(ctx context.Context, objects []protocol.BatchObject, refused refusals) error {
	if len(refused) == 0 {
		return nil
	}
	isUnnamed := func(i int) bool { return refused[i].Reason == protocol.ReasonRefBroken && refused[i].Ref == nil }
	broken, err := c.brokenRefs(ctx, objects, refused, func(i int, _ protocol.ObjectKey) bool { return isUnnamed(i) })
	if err != nil {
		return err
	}
	groupsToResend := map[string]bool{}
	for i, ref := range broken {
		failure := refused[i]
		failure.Ref = &ref
		refused[i] = failure
		if group := objects[i].Group; group != "" {
			groupsToResend[group] = true
		}
	}
	for i, failure := range refused {
		switch {
		case failure.Ref != nil:
		case groupsToResend[objects[i].Group]:
			delete(refused, i) // it failed with its group, and a failure of its own would make that final
		case isUnnamed(i):
			failure.Reason = protocol.ReasonError
			refused[i] = failure
		}
	}
	return nil
}

// brokenRefs returns, by the index of an object, its first reference among those to check that the target will not have.
func (c refChecker) brokenRefs(ctx context.Context, objects []protocol.BatchObject, refused refusals, toCheck func(int, protocol.ObjectKey) bool) (map[int]protocol.ObjectKey, error) {
	indexOf := make(map[protocol.ObjectKey]int, len(objects))
	for i := range objects {
		if objects[i].Mode != protocol.ModeDelete {
			indexOf[objects[i].Key()] = i
		}
	}
	// mustBeThere reports whether a parent must be on the target already, since this transaction will not bring it.
	mustBeThere := func(i int, ref protocol.ObjectKey) bool {
		parent, inTransaction := indexOf[ref]
		if !toCheck(i, ref) {
			return false
		}
		if !inTransaction {
			return true
		}
		_, parentRefused := refused[parent]
		together := parent == i || objects[i].Group != "" && objects[i].Group == objects[parent].Group
		return parentRefused && !together
	}

	var parents []protocol.ObjectKey
	for i := range objects {
		for _, ref := range objects[i].Refs {
			if mustBeThere(i, ref) {
				parents = append(parents, ref)
			}
		}
	}
	present, err := c.present(ctx, parents)
	if err != nil {
		return nil, err
	}
	broken := map[int]protocol.ObjectKey{}
	for i := range objects {
		for _, ref := range objects[i].Refs {
			if mustBeThere(i, ref) && !present[ref] {
				broken[i] = ref
				break
			}
		}
	}
	return broken, nil
}

// present reports which of the rows the target has now.
func (c refChecker) present(ctx context.Context, keys []protocol.ObjectKey) (map[protocol.ObjectKey]bool, error) {
	present := map[protocol.ObjectKey]bool{}
	if len(keys) == 0 {
		return present, nil
	}
	err := c.target.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return c.target.LookupKeys(ctx, snapshot, keys, func(table *pairing.Table, uid string, _ connector.Row) error {
			present[side.Key(table, uid)] = true
			return nil
		})
	})
	return present, err
}
