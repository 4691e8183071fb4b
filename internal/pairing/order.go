package pairing

import (
	"slices"

	"sverka/internal/graph"
)

// Stage is tables whose rows are sent together: one table, or several that refer to each other.
type Stage []*Table

// Cyclic says that the stage's rows may refer to each other, so that only the broker can order them.
func (s Stage) Cyclic() bool {
	return len(s) > 1 || slices.ContainsFunc(s[0].Refs, func(ref Ref) bool { return ref.Parent == s[0] })
}

// Stages orders the paired tables, parents first.
func (p *Pairing) Stages() []Stage {
	tables := p.Paired()
	nodeOf := make(map[*Table]int32, len(tables))
	for i, t := range tables {
		nodeOf[t] = int32(i)
	}
	references := graph.New(len(tables), func(add func(from, to int32)) {
		for _, t := range tables {
			for _, ref := range t.Refs {
				if parent, paired := nodeOf[ref.Parent]; paired {
					add(nodeOf[t], parent)
				}
			}
			for _, member := range t.Family() { // an object comes after all that its lines refer to
				if node, paired := nodeOf[member]; paired {
					add(nodeOf[t], node)
				}
			}
		}
	})
	var stages []Stage
	for members := range references.Components(references.Nodes()) {
		var stage Stage
		for _, node := range slices.Backward(members) { // the table by which a cycle was entered comes first
			stage = append(stage, tables[node])
		}
		stages = append(stages, stage)
	}
	return stages
}
