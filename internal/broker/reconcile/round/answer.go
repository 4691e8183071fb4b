package round

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// receiptsKept is how many answers of earlier rounds are still known as repeats once a new round is under way.
const receiptsKept = 16

// Answer is an answer on its way in. Making it does all the hashing and sorting, before any lock is taken.
type Answer struct {
	// Step and Side name its task.
	Step int64
	Side protocol.Side

	given   *protocol.Answer
	items   string          // of a recheck, packed
	list    []compare.Block // of a chunk of a list
	receipt uint64          // tells a repeat
}

// PrepareAnswer takes a valid answer. sliceItems is that of Input.
func PrepareAnswer(given *protocol.Answer, step int64, side protocol.Side, sliceItems int) *Answer {
	answer := &Answer{Step: step, Side: side, given: given}
	packed := compare.Pack(given.Items)
	total := int64(-1)
	if given.Total == nil {
		answer.items = packed
	} else {
		total = *given.Total
		answer.list = compare.Unpack(packed).Blocks(blockItems(sliceItems))
	}
	text := fmt.Appendf(nil, "%s %d %d %q %x %x", given.TaskID, total, given.Offset, given.Position,
		xxhash.Sum64String(packed), xxhash.Sum64(given.Digests))
	for _, object := range given.Objects {
		text = append(text, object.UID...)
		text = binary.BigEndian.AppendUint64(text, xxhash.Sum64(object.Body))
	}
	answer.receipt = xxhash.Sum64(text)
	return answer
}

// TakeAnswer records the answer to a task. If the task names uids, its question must be in the input's parts.
func TakeAnswer(state State, answer *Answer, in Input) (Result, error) {
	m := newMove(state, in)
	if slices.Contains(m.exchange.Receipts, answer.receipt) {
		m.result.Ignored = true
		return m.result, nil
	}
	task, open := state.OpenTask(answer.Step, answer.Side, in.Clock)
	if !open {
		return Result{}, protocol.Conflict("task %s takes no answer: it has been answered, its round has ended or timed out, "+
			"or it asks for a report", answer.given.TaskID)
	}
	err := checkFields(answer.given, task)
	if err != nil {
		return Result{}, err
	}
	m.exchange.Receipts = append(m.exchange.Receipts, answer.receipt)
	switch task.Kind {
	case protocol.TaskDigests:
		err = m.takeDigests(m.task(task.Step), answer.given)
	case protocol.TaskItems:
		err = m.takeChunk(m.task(task.Step), answer)
	case protocol.TaskRecheck:
		err = m.takeRecheck(m.task(task.Step), answer)
	default:
		err = m.takeBodies(task, answer.given.Objects)
	}
	return m.result, err
}

// task returns the round's own copy of a task, to be changed.
func (m *move) task(step int64) *Task {
	return &m.exchange.Tasks[slices.IndexFunc(m.exchange.Tasks, func(t Task) bool { return t.Step == step })]
}

// checkFields refuses an answer that lacks what its task needs, or carries what belongs to another kind.
// An absent list is never taken for an empty one.
func checkFields(a *protocol.Answer, task Task) error {
	kind := task.Kind
	isList := kind == protocol.TaskItems
	isRecheck := kind == protocol.TaskRecheck
	fields := []struct {
		name                    string
		given, needed, optional bool
	}{
		{name: "digests", given: a.Digests != nil, needed: kind == protocol.TaskDigests},
		{name: "total", given: a.Total != nil, needed: isList},
		{name: "items", given: a.Items != nil, needed: isRecheck || isList && a.Total != nil && *a.Total > 0, optional: isList},
		{name: "objects", given: a.Objects != nil, needed: kind == protocol.TaskBodies},
		{name: "offset", given: a.Offset != 0, optional: isList},
		{name: "position", given: a.Position != "", optional: isRecheck},
		{name: "handover", given: len(a.Handover) > 0, optional: isRecheck && task.Side == protocol.Source},
		{name: "verdict", given: slices.ContainsFunc(a.Items, hasVerdict), optional: task.Handover != 0},
	}
	for _, field := range fields {
		switch {
		case field.needed && !field.given:
			return protocol.Invalid("%s is required: task %s asks for %s", field.name, a.TaskID, kind)
		case field.given && !field.needed && !field.optional:
			return protocol.Invalid("%s does not belong in the answer: task %s asks for %s", field.name, a.TaskID, kind)
		}
	}
	return nil
}

func hasVerdict(item protocol.Item) bool { return item.Verdict != "" }

func (m *move) takeDigests(task *Task, given *protocol.Answer) error {
	buckets := task.Size / 4
	want := buckets << task.Split * protocol.DigestBytes
	if len(given.Digests) != want {
		return protocol.Invalid("digests has %d bytes; task %s takes %d", len(given.Digests), given.TaskID, want)
	}
	m.store(task.Step, string(given.Digests))
	task.Done = true
	return nil
}

func (m *move) takeChunk(task *Task, answer *Answer) error {
	given := answer.given
	total := *given.Total
	end := given.Offset + int64(len(given.Items))
	switch {
	case given.Offset != task.Received:
		return protocol.Conflict("offset is %d, but the list of task %s goes on at %d", given.Offset, given.TaskID, task.Received)
	case task.Received > 0 && total != task.Total:
		return protocol.Conflict("total is %d, but the earlier chunks of task %s said %d", total, given.TaskID, task.Total)
	case end > total:
		return protocol.Invalid("items runs to %d, past the total of %d", end, total)
	}
	m.storeBlocks(task.Step, answer.list)
	task.Total = total
	task.Received = end
	task.Done = end == total
	m.result.WholeList = task.Question == 0
	return nil
}

// takeRecheck records one side's answer. The source's brings on the same question for the target.
func (m *move) takeRecheck(task *Task, answer *Answer) error {
	asked := newAskedUIDs(task.AskedUIDs(m.in.Parts))
	for i := range answer.given.Items {
		item := &answer.given.Items[i]
		if item.BodyHash == "" {
			return protocol.Invalid("items[%d].body_hash is required in a recheck", i)
		}
		if err := asked.take("items", i, item.UID); err != nil {
			return err
		}
	}
	m.store(task.Step, answer.items)
	next := *task
	task.Done = true
	if task.Side == protocol.Target {
		m.drop(task.Handover)
		task.Handover = 0
		return nil
	}
	next.Position = answer.given.Position
	if handover := answer.given.Handover; len(handover) > 0 {
		next.Handover = m.newStep()
		next.HandoverSize = len(handover)
		m.store(next.Handover, string(handover))
	}
	m.ask(next, protocol.Target)
	return nil
}

// askedUIDs checks an answer's uids against the sorted ones of its task.
type askedUIDs struct {
	uids     []string
	answered []bool
	next     int // where an answer in the same order goes on
}

func newAskedUIDs(uids []string) *askedUIDs {
	return &askedUIDs{uids: uids, answered: make([]bool, len(uids))}
}

// take marks the uid of an answer's i-th entry as answered.
func (a *askedUIDs) take(field string, i int, uid protocol.Text) error {
	at := a.next
	asked := at < len(a.uids) && a.uids[at] == string(uid)
	if !asked {
		at, asked = slices.BinarySearch(a.uids, string(uid))
	}
	if !asked || a.answered[at] {
		return protocol.Invalid("%s[%d].uid %q is given twice, or the task did not ask for it", field, i, uid)
	}
	a.answered[at] = true
	a.next = at + 1
	return nil
}
