package reconcile

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/protocol"
)

// receiptsKept is how many answers of earlier rounds are still known as repeats once a new round is under way.
const receiptsKept = 16

// answer is a protocol.Answer after all the hashing, which is done before any lock is taken.
type answer struct {
	protocol.Answer
	task    taskID
	items   []byte
	receipt uint64
}

func prepareAnswer(in protocol.Answer) (answer, error) {
	task, err := parseTaskID(in.TaskID)
	a := answer{Answer: in, task: task, items: packItems(in.Items)}
	total := int64(-1)
	if in.Total != nil {
		total = *in.Total
	}
	receipt := fmt.Appendf(nil, "%s %d %d %q %x %x", in.TaskID, total, in.Offset, in.Position, xxhash.Sum64(a.items), xxhash.Sum64(in.Digests))
	for _, object := range in.Objects {
		receipt = binary.BigEndian.AppendUint64(append(receipt, object.UID...), xxhash.Sum64(object.Body))
	}
	a.receipt = xxhash.Sum64(receipt)
	return a, err
}

// openAsk finds the task if it can still be answered.
func (p *partition) openAsk(c clock, id taskID) *ask {
	asks := [][]ask{p.Bodies}
	if p.state(c) == protocol.StateNeedsItems {
		asks = append(asks, p.Asks)
	}
	for _, some := range asks {
		for i := range some {
			if a := &some[i]; a.Step == id.n && a.Side == id.side && !a.Done {
				return a
			}
		}
	}
	return nil
}

// take records an answer to one of the round's asks.
func (p *partition) take(d *desk, open *ask, a *answer) (progress, error) {
	var err error
	switch open.Kind {
	case protocol.TaskDigests:
		err = open.takeDigests(d, a)
	case protocol.TaskItems:
		err = open.takeChunk(d, a)
	default:
		err = p.takeRecheck(d, open, a)
	}
	if err != nil || slices.ContainsFunc(p.Asks, func(a ask) bool { return !a.Done }) {
		return noted, err
	}
	return ripe, nil
}

// fits refuses an answer that lacks what its task needs, or carries what belongs to another kind.
// An absent list is never taken for an empty one.
func (a *answer) fits(kind protocol.TaskKind) error {
	isList, isRecheck := kind == protocol.TaskItems, kind == protocol.TaskRecheck
	for _, field := range []struct {
		name                    string
		given, needed, optional bool
	}{
		{"digests", a.Digests != nil, kind == protocol.TaskDigests, false},
		{"total", a.Total != nil, isList, false},
		{"items", a.Items != nil, isRecheck || isList && a.Total != nil && *a.Total > 0, isList},
		{"objects", a.Objects != nil, kind == protocol.TaskBodies, false},
		{"offset", a.Offset != 0, false, isList},
		{"position", a.Position != "", false, isRecheck},
	} {
		switch {
		case field.needed && !field.given:
			return protocol.Invalid("%s is required: task %s asks for %s", field.name, a.TaskID, kind)
		case field.given && !field.needed && !field.optional:
			return protocol.Invalid("%s does not belong in the answer: task %s asks for %s", field.name, a.TaskID, kind)
		}
	}
	return nil
}

func (a *ask) takeDigests(d *desk, given *answer) error {
	if want := a.Size / 4 << a.Split * protocol.DigestBytes; len(given.Digests) != want {
		return protocol.Invalid("digests has %d bytes; task %s takes %d", len(given.Digests), given.TaskID, want)
	}
	d.add(a.Step, 0, given.Digests)
	a.Done = true
	return nil
}

func (a *ask) takeChunk(d *desk, given *answer) error {
	total, end := *given.Total, given.Offset+int64(len(given.Items))
	switch {
	case given.Offset != a.Received:
		return protocol.Conflict("offset is %d, but the list of task %s goes on at %d", given.Offset, given.TaskID, a.Received)
	case a.Received > 0 && total != a.Total:
		return protocol.Conflict("total is %d, but the earlier chunks of task %s said %d", total, given.TaskID, a.Total)
	case end > total:
		return protocol.Invalid("items runs to %d, past the total of %d", end, total)
	}
	d.add(a.Step, given.Offset, given.items)
	a.Total, a.Received, a.Done = total, end, end == total
	return nil
}

func (p *partition) takeRecheck(d *desk, a *ask, given *answer) error {
	asked := newRollCall(unpackUIDs(d.read(a.Question)))
	for i, it := range given.Items {
		if it.BodyHash == "" {
			return protocol.Invalid("items[%d].body_hash is required in a recheck", i)
		}
		if err := asked.tick("items", i, it.UID); err != nil {
			return err
		}
	}
	d.add(a.Step, 0, given.items)
	a.Done = true
	if a.Side == protocol.Source {
		next := *a
		next.Step, next.Side, next.Position, next.Done = d.step(), protocol.Target, given.Position, false
		p.Asks = append(p.Asks, next)
	}
	return nil
}

// rollCall holds the uids that a task asked for and that its answer has not named yet.
type rollCall map[string]struct{}

func newRollCall(uids []string) rollCall {
	r := make(rollCall, len(uids))
	for _, uid := range uids {
		r[uid] = struct{}{}
	}
	return r
}

func (r rollCall) tick(field string, i int, uid protocol.Text) error {
	if _, ok := r[string(uid)]; !ok {
		return protocol.Invalid("%s[%d].uid %q is given twice, or the task did not ask for it", field, i, uid)
	}
	delete(r, string(uid))
	return nil
}
