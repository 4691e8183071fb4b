package audit

import (
	"context"

	"sverka/internal/agent/side"
	"sverka/internal/protocol"
)

// Reported tells the source that all the target's reports of a run are in, so that a quiet broker means a finished audit.
type Reported struct {
	RunID   string            `json:"run_id"`
	Reports int               `json:"reports"`
	Empty   []string          `json:"empty,omitempty"`  // the entities to fill
	Errors  map[string]string `json:"errors,omitempty"` // why an entity could not be read

	// By entity: what Request.Sequences asks for, and under Request.OnlyOpen the rows that were read.
	Sequences map[string][]protocol.SchemaDifference `json:"sequences,omitempty"`
	Rows      map[string]int64                       `json:"rows,omitempty"`
}

// Follow does the target's part of an audit. It calls tellSource once its reports are in, and then answers the
// broker's tasks until the context ends.
func Follow(ctx context.Context, target *side.Side, request Request, tellSource func(Reported) error) error {
	scan, err := scanSide(ctx, target, request)
	if err != nil {
		return err
	}
	defer scan.close()

	sequences := scan.checkSequences(ctx)
	reported := Reported{RunID: request.RunID, Errors: scan.errors(), Sequences: sequences, Rows: scan.rowsRead()}
	reported.Empty = scan.emptyTables()
	reported.Reports, err = scan.report(ctx, reported.Empty)
	if err != nil {
		return err
	}
	if err := tellSource(reported); err != nil {
		return err
	}
	return scan.answerTasks(ctx)
}
