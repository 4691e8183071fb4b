package audit

import (
	"context"

	"sverka/internal/agent/side"
)

// Reported tells the source that all the target's reports of a run are in, so that a quiet broker means a finished audit.
type Reported struct {
	RunID   string            `json:"run_id"`
	Reports int               `json:"reports"`
	Empty   []string          `json:"empty,omitempty"`  // the entities to fill
	Errors  map[string]string `json:"errors,omitempty"` // why an entity could not be read
}

// Follow does the target's part of an audit. It calls tellSource once its reports are in, and then answers the
// broker's tasks until the context ends.
func Follow(ctx context.Context, target *side.Side, request Request, tellSource func(Reported) error) error {
	scan, err := scanSide(ctx, target, request)
	if err != nil {
		return err
	}
	defer scan.close()

	reported := Reported{RunID: request.RunID, Errors: scan.errors()}
	if request.Fill && !target.MayLag() { // an empty table that something feeds may only be late
		reported.Empty = scan.emptyTables()
	}
	reported.Reports, err = scan.report(ctx, reported.Empty)
	if err != nil {
		return err
	}
	if err := tellSource(reported); err != nil {
		return err
	}
	return scan.answerTasks(ctx)
}
