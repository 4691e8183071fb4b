package agent

import (
	"context"

	"sverka/internal/agent/audit"
	"sverka/internal/version"
)

// isResumable reports whether a session's audit leaves results that a later one may keep. It must read all its tables
// whole, and lead to no write: a repair acts only on what it has just read.
func (s *sourceHalf) isResumable(subset audit.Subset) bool {
	return !s.options.Repair && !s.options.DryRun && !s.options.OnlyOpen && len(subset) == 0
}

// newRequest describes the audits of a session. It must be called before the first, which replaces what there is to resume.
func (s *sourceHalf) newRequest(ctx context.Context, subset audit.Subset) (request audit.Request, err error) {
	options := s.options
	request = audit.Request{Subset: subset, OnlyOpen: options.OnlyOpen, Sequences: options.Schema, Resumable: s.isResumable(subset)}
	if !request.Resumable {
		return request, nil
	}
	request.Basis = version.String() + " " + s.session.Basis()
	if options.Resume {
		request.Earlier, err = audit.BrokenOff(ctx, s.session.Link())
	}
	return request, err
}

// complete leaves nothing of a session's audit to resume.
func (s *sourceHalf) complete(ctx context.Context, found *audit.Audit) error {
	if !s.isResumable(found.Subset) {
		return nil
	}
	return audit.Completed(ctx, s.session.Link())
}
