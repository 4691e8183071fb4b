package pairing

import "slices"

// Stage is tables whose rows are sent together: one table, or several that refer to each other.
type Stage []*Table

// Cyclic says that the stage's rows may refer to each other, so that only the broker can order them.
func (s Stage) Cyclic() bool {
	return len(s) > 1 || slices.ContainsFunc(s[0].Refs, func(ref Ref) bool { return ref.Parent == s[0] })
}

// Stages orders the paired tables, parents first. It is Tarjan's algorithm, which finishes a component only after
// all that it refers to.
func (p *Plan) Stages() []Stage {
	var (
		stages  []Stage
		pending []*Table
		low     = map[*Table]int{}
		visit   func(t *Table)
	)
	finished := len(p.Tables) + 1 // above any place in pending, so that a finished table lowers nobody
	visit = func(t *Table) {
		pending = append(pending, t)
		place := len(pending)
		low[t] = place
		for _, ref := range t.Refs {
			if low[ref.Parent] == 0 {
				visit(ref.Parent)
			}
			low[t] = min(low[t], low[ref.Parent])
		}
		if low[t] == place {
			stage := Stage(slices.Clone(pending[place-1:]))
			for _, member := range stage {
				low[member] = finished
			}
			stages, pending = append(stages, stage), pending[:place-1]
		}
	}
	for _, t := range p.Paired() {
		if low[t] == 0 {
			visit(t)
		}
	}
	return stages
}
