package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

const (
	// consumer never changes, so a run that follows a killed one does not sit out its lease. The writer's lock keeps out a twin.
	consumer     = "sverka-agent"
	batchObjects = 10_000

	// grace is how long a batch may still take once the run is stopped, so that what was written is known and acknowledged.
	grace = 5 * time.Second
)

// apply writes batches as they come, until it is stopped.
func (t *target) apply(ctx context.Context) error {
	if err := t.openWriter(ctx); err != nil {
		return err
	}
	settings, err := t.link.Settings(ctx)
	if err != nil {
		return err
	}
	a := newApplier(t, settings)
	for {
		batch, err := t.link.NextBatch(ctx, consumer, batchObjects, longPoll)
		if protocol.StatusOf(err) == http.StatusConflict {
			t.Progress.Warn(err.Error())
			err = sleep(ctx, grace)
		}
		if err == nil && batch != nil {
			err = a.applyBatch(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
}

// applier turns batches into changes, and their outcomes into acknowledgements.
type applier struct {
	*target

	views  []*connector.View
	tables map[*connector.View]*pairing.Table
	codecs bodyCodecs

	// unguarded has, for an entity, the parents that no foreign key of the target checks, so that the agent must.
	unguarded map[string]map[string]bool
}

func newApplier(t *target, settings protocol.Settings) *applier {
	a := &applier{target: t, tables: map[*connector.View]*pairing.Table{}, codecs: bodyCodecs{}, unguarded: map[string]map[string]bool{}}
	for _, table := range t.plan.Paired() {
		a.views, a.tables[table.Target] = append(a.views, table.Target), table
		for _, ref := range table.Refs {
			if ref.Enforced || settings.OnUnavailable == protocol.UnavailableDeliver {
				continue
			}
			if a.unguarded[table.Entity] == nil {
				a.unguarded[table.Entity] = map[string]bool{}
			}
			a.unguarded[table.Entity][ref.Parent.Entity] = true
		}
	}
	return a
}

func (a *applier) applyBatch(ctx context.Context, batch *protocol.Batch) error {
	session, position := parseMark(batch.Position)
	if session != a.reply.Session {
		return a.link.Ack(ctx, disown(batch))
	}
	// Writing a row that replication is about to bring would stop it on a duplicate key.
	if _, err := a.await(ctx, position); err != nil {
		return err
	}
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	ack := protocol.Ack{BatchID: batch.BatchID}
	for _, objects := range a.segments(batch.Objects) {
		if err := a.applySegment(lingering, objects, &ack); err != nil {
			return err
		}
	}
	return a.link.Ack(lingering, ack)
}

// refusals are a segment's failures by the index of their object.
type refusals map[int]protocol.AckFailure

func (a *applier) applySegment(ctx context.Context, objects []protocol.BatchObject, ack *protocol.Ack) error {
	refused := refusals{}
	changes := make([]connector.Change, len(objects))
	for i := range objects {
		var err error
		if changes[i], err = a.change(&objects[i]); err != nil {
			refused[i] = protocol.AckFailure{Reason: protocol.ReasonError, Message: err.Error()}
		}
	}
	if err := a.checkUnguarded(ctx, objects, refused); err != nil {
		return err
	}

	origins := refused.spared(objects)
	for at, i := range origins {
		changes[at] = changes[i]
	}
	outcomes, err := a.writer.Apply(ctx, a.views, changes[:len(origins)])
	if errors.Is(err, connector.ErrInDoubt) {
		a.inDoubt = int64(len(origins))
	}
	if err != nil {
		return fmt.Errorf("write to the target: %w", err)
	}
	for _, outcome := range outcomes {
		i := origins[outcome.Change]
		if outcome.Reason == connector.Altered {
			ack.Warnings = append(ack.Warnings, protocol.AckWarning{Entity: objects[i].Entity, UID: objects[i].UID, Message: storable(outcome.Message)})
		} else {
			refused[i] = a.failure(outcome)
		}
	}
	a.tally(objects, refused.spared(objects))

	if err := a.nameBrokenRefs(ctx, objects, refused); err != nil {
		return err
	}
	for i := range objects {
		if failure, ok := refused[i]; ok {
			failure.Entity, failure.UID, failure.Message = objects[i].Entity, objects[i].UID, storable(failure.Message)
			ack.Failures = append(ack.Failures, failure)
		}
	}
	return nil
}

// spared lists the objects that neither are refused nor share a group with one that is.
func (r refusals) spared(objects []protocol.BatchObject) []int {
	fallen := map[string]bool{}
	for i := range r {
		fallen[objects[i].Group] = objects[i].Group != ""
	}
	spared := make([]int, 0, len(objects))
	for i := range objects {
		if _, refused := r[i]; !refused && !fallen[objects[i].Group] {
			spared = append(spared, i)
		}
	}
	return spared
}

func (a *applier) change(object *protocol.BatchObject) (change connector.Change, err error) {
	t := a.paired(object.Entity)
	if t == nil {
		return change, fmt.Errorf("%s is not a table of this run", object.Entity)
	}
	change = connector.Change{View: t.Target, UID: string(object.UID), Mode: connector.Mode(object.Mode), Group: object.Group}
	if change.IfMatch, err = ifMatch(object.IfMatch); err != nil || object.Mode == protocol.ModeDelete {
		return change, err
	}
	change.Values, change.Outside, err = a.codecs.of(t).decodeRow(object.Body)
	return change, err
}

// absent is the if_match of a row that the audit did not find.
var absent = jsontext.Value(`"` + connector.Absent + `"`)

func ifMatch(raw jsontext.Value) (text string, err error) {
	switch {
	case len(raw) == 0 || string(raw) == "null":
	case string(raw) == string(absent):
		text = connector.Absent
	case json.Unmarshal(raw, &text) != nil:
		err = fmt.Errorf("its if_match must be a row's hash or %s", absent)
	}
	return text, err
}

func (a *applier) failure(outcome connector.Outcome) protocol.AckFailure {
	failure := protocol.AckFailure{Reason: protocol.FailureReason(outcome.Reason), Message: outcome.Message}
	for _, need := range outcome.Needs {
		failure.Needs = append(failure.Needs, key(a.tables[need.View], need.UID))
	}
	return failure
}

func (a *applier) tally(objects []protocol.BatchObject, applied []int) {
	for _, i := range applied {
		object := &objects[i]
		written := a.written[object.Entity]
		if written == nil {
			written = &Written{}
			a.written[object.Entity] = written
		}
		switch {
		case object.Mode == protocol.ModeDelete:
			written.Deleted++
		case object.Mode == protocol.ModeInsert || string(object.IfMatch) == string(absent):
			written.Inserted++
		default:
			written.Updated++
		}
	}
	a.Progress.Add(int64(len(applied)))
}
