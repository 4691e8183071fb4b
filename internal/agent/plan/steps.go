package plan

import (
	"slices"

	"sverka/internal/pairing"
)

// StepKind says which changes a step has.
type StepKind int

const (
	// Updates has the changed rows. They go before the missing ones, since they may free a unique value.
	Updates StepKind = iota

	// Inserts has the missing rows, and the changed ones too if the step is Linked.
	Inserts

	// Parents has the rows that the target's broken references lead to, from tables that the audit did not read whole.
	Parents

	// Deletes has the extra rows.
	Deletes

	// Objects has the changed and the missing rows of tables with tabular sections, and the sections' extra lines.
	// The changes to one object are a group, and the plan orders the groups itself. See objects.go.
	Objects

	// Groups has rows that the target refused one by one, and can take only together. See Plan.WalkGroups.
	Groups
)

// Step is changes that may be written in any order unless they are Linked. A plan orders only tables; the broker orders rows.
type Step struct {
	Kind   StepKind
	Tables []*pairing.Table

	// Linked says that the step's rows may refer to each other, so that the sink must order them.
	Linked bool
}

// steps orders the work on the audited tables: writes with parents first, then deletes with children first.
// The stages are those of all paired tables, parents first.
func steps(stages []pairing.Stage, audited []*pairing.Table) []Step {
	isAudited := make(map[*pairing.Table]bool, len(audited))
	for _, table := range audited {
		isAudited[table] = true
	}

	var writes, deletes []Step
	for _, stage := range stages {
		stage = slices.DeleteFunc(slices.Clone(stage), func(t *pairing.Table) bool { return !isAudited[t] })
		if len(stage) == 0 {
			continue
		}
		if slices.ContainsFunc(stage, func(t *pairing.Table) bool { return t.Family() != nil }) {
			writes = append(writes, Step{Kind: Objects, Tables: stage, Linked: true})
			owners := slices.DeleteFunc(slices.Clone(stage), isSection)
			deletes = append(deletes, Step{Kind: Deletes, Tables: owners, Linked: true})
			continue
		}
		// Where a changed row may refer to a missing one of the same stage, the two travel together.
		linked := stage.Cyclic()
		if !linked {
			writes = append(writes, Step{Kind: Updates, Tables: stage})
		}
		writes = append(writes, Step{Kind: Inserts, Tables: stage, Linked: linked})
		deletes = append(deletes, Step{Kind: Deletes, Tables: stage, Linked: linked})
	}
	slices.Reverse(deletes)
	parents := Step{Kind: Parents, Tables: audited, Linked: true}
	return slices.Concat(writes, []Step{parents}, deletes)
}
