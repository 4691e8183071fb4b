package round

import (
	"maps"
	"slices"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

const (
	bodiesPerTask = 1000
	// bodyTasksKept bounds what a partition goes on asking of sides that never answer; the oldest tasks give way.
	bodyTasksKept = 100
)

// AskBodies asks each side for those of the uids that it has not been asked for already.
// The questions of the state's BodyTasks must be in the input's parts.
func AskBodies(state State, uids []string, in Input) Result {
	m := newMove(state, in)
	for _, side := range compare.Sides {
		wanted := map[string]bool{}
		for _, uid := range uids {
			wanted[uid] = true
		}
		for _, task := range state.Exchange.BodyTasks {
			if task.Side != side {
				continue
			}
			for _, uid := range task.AskedUIDs(in.Parts) {
				delete(wanted, uid)
			}
		}
		for some := range slices.Chunk(slices.Sorted(maps.Keys(wanted)), bodiesPerTask) {
			task := m.withQuestion(Task{Kind: protocol.TaskBodies, Side: side}, compare.PackUIDs(some))
			task.Step = m.newStep()
			m.exchange.BodyTasks = append(m.exchange.BodyTasks, task)
		}
	}
	for len(m.exchange.BodyTasks) > bodyTasksKept {
		m.drop(m.exchange.BodyTasks[0].Question)
		m.exchange.BodyTasks = m.exchange.BodyTasks[1:]
	}
	return m.result
}

// takeBodies ends a bodies task. A uid that the answer leaves out is one that the side lacks.
func (m *move) takeBodies(task Task, objects []protocol.ObjectBody) error {
	asked := newAskedUIDs(task.AskedUIDs(m.in.Parts))
	m.result.Bodies = make(map[string][]byte, len(asked.uids))
	for _, uid := range asked.uids {
		m.result.Bodies[uid] = []byte{}
	}
	for i, object := range objects {
		if err := asked.take("objects", i, object.UID); err != nil {
			return err
		}
		m.result.Bodies[string(object.UID)] = object.Body
	}
	m.drop(task.Question)
	m.exchange.BodyTasks = slices.DeleteFunc(m.exchange.BodyTasks, func(t Task) bool { return t.Step == task.Step })
	return nil
}
