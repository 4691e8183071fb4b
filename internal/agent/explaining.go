package agent

import (
	"context"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/explain"
	"sverka/internal/agent/plan"
)

// explain adds to an audit's result how its rows differ, and gives out the copies of rows that the options ask for.
// planned is nil unless this is a dry run.
//
// A one-off run leaves no agent to ask later, so it uploads the rows that it lists unless told otherwise.
func (s *sourceHalf) explain(ctx context.Context, found *audit.Audit, result *Result, planned map[string]*plan.Counted, oneOff bool) error {
	options := s.options
	explainer := &explain.Explainer{
		Audit:    found,
		Target:   s.session,
		Policy:   options.Policy,
		DryRun:   options.DryRun,
		Planned:  planned,
		NoBodies: options.NoBodies,
	}
	err := explainer.Describe(ctx, result.Tables)
	switch {
	case err != nil || options.NoBodies:
	case options.Bodies > 0:
		options.Progress.Step("uploading copies of rows", 0)
		err = explainer.Upload(ctx, options.Bodies)
	case oneOff:
		err = explainer.UploadListed(ctx)
	}
	if err != nil || options.DiffOut == "" {
		return err
	}
	options.Progress.Step("writing "+options.DiffOut, 0)
	return explainer.WriteDiff(ctx, options.DiffOut)
}
