package audit

import (
	"context"
	"fmt"

	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// checkSequences compares each table's sequences with its rows, if the request asks for that.
// A check that fails is the table's error.
func (s *sideScan) checkSequences(ctx context.Context) map[string][]protocol.SchemaDifference {
	checker, hasSequences := connector.As[connector.SequenceChecker](s.side.DB)
	if !s.request.Sequences || !hasSequences {
		return nil
	}
	found := map[string][]protocol.SchemaDifference{}
	for entity, table := range s.tables {
		if table.err != nil || table.pair.View(s.side.Name).Table.Kind != "" {
			continue
		}
		faults, err := checker.FaultySequences(ctx, table.pair.View(s.side.Name).Table)
		if err != nil {
			table.err = s.tableError(fmt.Errorf("check its sequences: %w", err))
		}
		for _, fault := range faults {
			found[entity] = append(found[entity], protocol.SchemaDifference{Entity: entity, Kind: protocol.SchemaSequence, Detail: describeSequence(fault)})
		}
	}
	return found
}

func describeSequence(f connector.SequenceFault) string {
	if f.Denied {
		return fmt.Sprintf("the target's sequence %s was not checked against %s, as this user may not read it; grant SELECT on it", f.Sequence, f.Column)
	}
	return fmt.Sprintf("the target's sequence %s gives %s next, and %s has reached %s", f.Sequence, f.Next, f.Column, f.Reached)
}
