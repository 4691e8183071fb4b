package write

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sverka/internal/agent/body"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// batchWriter turns batches into the connector's changes, and their outcomes into acknowledgements.
type batchWriter struct {
	writer *Writer
	target *side.Side
	refs   refChecker

	views   []*connector.View
	tableOf map[*connector.View]*pairing.Table
	codecs  body.Codecs
}

func newBatchWriter(writer *Writer, target *side.Side, settings protocol.Settings) *batchWriter {
	b := &batchWriter{writer: writer, target: target, refs: newRefChecker(target, settings), tableOf: map[*connector.View]*pairing.Table{}}
	for _, table := range target.Pairing.Paired() {
		b.views = append(b.views, table.Target)
		b.tableOf[table.Target] = table
	}
	return b
}

// write applies a batch and acknowledges it. An acknowledgement resolves nothing: only the next audit does.
func (b *batchWriter) write(ctx context.Context, batch *protocol.Batch) error {
	// Writing a row that replication is about to bring would stop it on a duplicate key.
	if _, err := b.target.AwaitPosition(ctx, batch.Position); err != nil {
		return err
	}
	graceCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	defer stopWatching()

	ack := protocol.Ack{BatchID: batch.BatchID}
	for _, objects := range b.refs.transactions(batch.Objects) {
		if err := b.writeTransaction(graceCtx, objects, &ack); err != nil {
			return err
		}
	}
	return b.target.Link.Ack(graceCtx, ack)
}

// writeTransaction applies objects in one transaction, and adds their failures and warnings to ack. A batch of the
// broker is usually one transaction; refChecker.transactions and writeInParts say when it is more.
//
// Changes and refusals are indexed as the objects are. The connector gets only the changes that are not refused beforehand.
func (b *batchWriter) writeTransaction(ctx context.Context, objects []protocol.BatchObject, ack *protocol.Ack) error {
	refused := refusals{}
	changes := make([]connector.Change, len(objects))
	for i := range objects {
		var err error
		changes[i], err = b.change(&objects[i])
		if err != nil {
			refused[i] = protocol.AckFailure{Reason: protocol.ReasonError, Message: err.Error()}
		}
	}
	if err := b.refs.refuseUnenforced(ctx, objects, refused); err != nil {
		return err
	}

	needless, err := b.refs.present(ctx, uncheckedInserts(objects, changes))
	if err != nil {
		return err
	}

	sent := refused.remaining(objects) // for each change that the connector gets, the index of its object
	outcomes, err := b.writer.locked.Apply(ctx, b.views, pick(changes, sent))
	if tooWide, ok := errors.AsType[*connector.TooWideError](err); ok {
		return b.writeInParts(ctx, objects, tooWide.Fit, ack)
	}
	count := func(i int) {
		if !needless[objects[i].Key()] {
			b.writer.count(objects[i].Entity, &changes[i])
		}
	}
	if partial, ok := errors.AsType[*connector.PartialError](err); ok {
		for _, change := range partial.Written {
			count(sent[change])
		}
		b.writer.InDoubt = int64(partial.InDoubt)
	}
	if errors.Is(err, connector.ErrInDoubt) {
		b.writer.InDoubt = int64(len(sent))
	}
	if err != nil {
		return fmt.Errorf("write to the target: %w", err)
	}
	for _, outcome := range outcomes {
		i := sent[outcome.Change] // from the connector's index back to ours
		if outcome.Reason == connector.Altered {
			ack.Warnings = append(ack.Warnings, protocol.AckWarning{Entity: objects[i].Entity, UID: objects[i].UID, Message: side.Message(outcome.Message)})
		} else {
			refused[i] = b.failure(outcome)
		}
	}
	applied := slices.DeleteFunc(sent, refused.has)
	for _, i := range applied {
		count(i)
	}
	b.target.Progress.Add(int64(len(applied)))

	if err := b.refs.nameBroken(ctx, objects, refused); err != nil {
		return err
	}
	ack.Failures = append(ack.Failures, refused.failures(objects)...)
	return nil
}

// writeInParts applies objects in several transactions, when only so many of their rows fit in memory at once.
// The parts leave some room, since a part that does not fit has read its rows in vain.
func (b *batchWriter) writeInParts(ctx context.Context, objects []protocol.BatchObject, fit int, ack *protocol.Ack) error {
	for _, part := range split(objects, min(fit*3/4, len(objects)/2)) {
		if err := b.writeTransaction(ctx, part, ack); err != nil {
			return err
		}
	}
	return nil
}

// uncheckedInserts lists the rows that are to be written only if absent, where no audit has said that they are.
// One that the target has already is acknowledged as applied, but nothing is written.
func uncheckedInserts(objects []protocol.BatchObject, changes []connector.Change) []protocol.ObjectKey {
	var keys []protocol.ObjectKey
	for i := range changes {
		if changes[i].Mode == connector.Insert && changes[i].IfMatch == "" {
			keys = append(keys, objects[i].Key())
		}
	}
	return keys
}

// pick returns the changes at these ascending indexes.
func pick(changes []connector.Change, indexes []int) []connector.Change {
	if len(indexes) == len(changes) {
		return changes
	}
	picked := make([]connector.Change, len(indexes))
	for i, index := range indexes {
		picked[i] = changes[index]
	}
	return picked
}

func (b *batchWriter) change(object *protocol.BatchObject) (connector.Change, error) {
	table := b.target.Table(object.Entity)
	if table == nil {
		return connector.Change{}, fmt.Errorf("%s is not a table of this run", object.Entity)
	}
	if to := table.Target.Table; !to.Writable() {
		return connector.Change{}, fmt.Errorf("the target's %s is a %s, which is never written", to.Entity(), to.WhyReadOnly())
	}
	ifMatch, err := body.DecodeIfMatch(object.IfMatch)
	if err != nil {
		return connector.Change{}, err
	}
	change := connector.Change{View: table.Target, UID: string(object.UID), Mode: connector.Mode(object.Mode), IfMatch: ifMatch, Group: object.Group}
	if object.Mode != protocol.ModeDelete {
		change.Values, change.Outside, err = b.codecs.Of(table).DecodeRow(object.Body)
		change.Values = table.InTargetForm(change.Values)
	}
	return change, err
}

func (b *batchWriter) failure(outcome connector.Outcome) protocol.AckFailure {
	failure := protocol.AckFailure{Reason: protocol.FailureReason(outcome.Reason), Message: outcome.Message}
	for _, needed := range outcome.Needs {
		failure.Needs = append(failure.Needs, side.Key(b.tableOf[needed.View], needed.UID))
	}
	return failure
}

// refusals are one transaction's failures, by the index of their object.
type refusals map[int]protocol.AckFailure

func (r refusals) has(i int) bool {
	_, refused := r[i]
	return refused
}

// remaining returns the indexes of the objects that neither are refused nor share a group with one that is.
func (r refusals) remaining(objects []protocol.BatchObject) []int {
	refusedGroups := map[string]bool{}
	for i := range r {
		if group := objects[i].Group; group != "" {
			refusedGroups[group] = true
		}
	}
	remaining := make([]int, 0, len(objects))
	for i := range objects {
		if !r.has(i) && !refusedGroups[objects[i].Group] {
			remaining = append(remaining, i)
		}
	}
	return remaining
}

// failures lists them as an acknowledgement takes them.
func (r refusals) failures(objects []protocol.BatchObject) []protocol.AckFailure {
	var failures []protocol.AckFailure
	for i := range objects {
		failure, refused := r[i]
		if !refused {
			continue
		}
		failure.Entity = objects[i].Entity
		failure.UID = objects[i].UID
		failure.Message = side.Message(failure.Message)
		failures = append(failures, failure)
	}
	return failures
}
