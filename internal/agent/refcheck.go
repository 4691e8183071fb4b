package agent

import (
	"context"
	"fmt"

	"sverka/internal/protocol"
)

// maxSegments bounds the transactions of one batch; a chain of references would otherwise take one a row.
const maxSegments = 16

// segments cuts a batch before a row whose parent comes earlier in it, where no foreign key joins the two: were the
// parent refused in the same transaction, nothing would stop the child. A batch with no such row stays whole.
func (a *applier) segments(objects []protocol.BatchObject) [][]protocol.BatchObject {
	if len(a.unguarded) == 0 {
		return [][]protocol.BatchObject{objects}
	}
	var segments [][]protocol.BatchObject
	start, groupStart, places := 0, 0, map[protocol.ObjectKey]int{}
	for i := range objects {
		object := &objects[i]
		if i > 0 && (object.Group == "" || object.Group != objects[i-1].Group) {
			groupStart = i
		}
		for _, ref := range object.Refs {
			at, inBatch := places[ref]
			if inBatch && start <= at && at < groupStart && a.unguarded[object.Entity][ref.Entity] && len(segments) < maxSegments-1 {
				segments, start = append(segments, objects[start:groupStart]), groupStart
			}
		}
		places[object.Key()] = i
	}
	return append(segments, objects[start:])
}

// checkUnguarded refuses the objects with a reference that leads nowhere and that no foreign key would catch.
func (a *applier) checkUnguarded(ctx context.Context, objects []protocol.BatchObject, refused refusals) error {
	if len(a.unguarded) == 0 {
		return nil
	}
	broken, err := a.brokenRefs(ctx, objects, refused, func(i int, ref protocol.ObjectKey) bool {
		return a.unguarded[objects[i].Entity][ref.Entity]
	})
	for i, ref := range broken {
		refused[i] = protocol.AckFailure{
			Reason: protocol.ReasonRefBroken, Ref: &ref, Message: fmt.Sprintf("it refers to %s %s, which the target lacks", ref.Entity, ref.UID),
		}
	}
	return err
}

// nameBrokenRefs finds which reference a foreign key objected to, so that the broker can ask the source for that row.
// If the target has them all, the key leads outside the paired tables, and the failure is final.
func (a *applier) nameBrokenRefs(ctx context.Context, objects []protocol.BatchObject, refused refusals) error {
	unnamed := func(i int) bool { return refused[i].Reason == protocol.ReasonRefBroken && refused[i].Ref == nil }
	if len(refused) == 0 {
		return nil
	}
	broken, err := a.brokenRefs(ctx, objects, refused, func(i int, _ protocol.ObjectKey) bool { return unnamed(i) })
	if err != nil {
		return err
	}
	bounced := map[string]bool{} // the groups that will be sent again
	for i, ref := range broken {
		failure := refused[i]
		failure.Ref = &ref
		refused[i], bounced[objects[i].Group] = failure, objects[i].Group != ""
	}
	for i, failure := range refused {
		switch {
		case failure.Ref != nil:
		case bounced[objects[i].Group]:
			delete(refused, i) // it fell with its group, and a failure of its own would make that final
		case unnamed(i):
			failure.Reason = protocol.ReasonError
			refused[i] = failure
		}
	}
	return nil
}

// brokenRefs answers, for each object, its first reference among those picked that the target will not have.
func (a *applier) brokenRefs(ctx context.Context, objects []protocol.BatchObject, refused refusals, pick func(int, protocol.ObjectKey) bool) (map[int]protocol.ObjectKey, error) {
	places := make(map[protocol.ObjectKey]int, len(objects))
	for i := range objects {
		if objects[i].Mode != protocol.ModeDelete {
			places[objects[i].Key()] = i
		}
	}
	doubtful := func(i int, ref protocol.ObjectKey) bool {
		at, comes := places[ref]
		_, fails := refused[at]
		together := comes && (at == i || objects[i].Group != "" && objects[i].Group == objects[at].Group)
		return pick(i, ref) && !together && (!comes || fails)
	}

	var asked []protocol.ObjectKey
	for i := range objects {
		for _, ref := range objects[i].Refs {
			if doubtful(i, ref) {
				asked = append(asked, ref)
			}
		}
	}
	present, err := a.present(ctx, asked)
	if err != nil {
		return nil, err
	}
	broken := map[int]protocol.ObjectKey{}
	for i := range objects {
		for _, ref := range objects[i].Refs {
			if doubtful(i, ref) && !present[ref] {
				broken[i] = ref
				break
			}
		}
	}
	return broken, nil
}
