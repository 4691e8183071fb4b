package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/words"
)

// maxStricterLinks is how many links with stricter policies a run names.
const maxStricterLinks = 3

// warnOfStricterLinks names the other links to this target whose policies spare rows that this run may write. It comes
// before the audit, which leaves a person time to stop the run.
func (s *sourceHalf) warnOfStricterLinks(ctx context.Context) error {
	if !s.options.Repair && !s.options.DryRun {
		return nil
	}
	if err := s.session.Pair(ctx); err != nil {
		return err
	}
	source := s.session.Side()
	target := protocol.Endpoint{Address: s.options.TargetAddress, Instance: source.Pairing.TargetInstance}
	// A warning is no reason to fail: an older broker lacks the route, and the next call meets any other trouble.
	others, _ := source.Link.StricterLinks(ctx, protocol.PlannedRepair{Target: target, Policy: s.options.Policy})

	var warnings []string
	for _, other := range others {
		if policies := describePolicies(other.Policies, source.Pairing.Selected()); policies != "" {
			warnings = append(warnings, fmt.Sprintf("the link %s has the same target and stricter policies (%s), which do not apply to this link", other.LinkKey, policies))
		}
	}
	if more := len(warnings) - maxStricterLinks; more > 0 {
		warnings = append(warnings[:maxStricterLinks], "further links with the same target and stricter policies: "+words.Number(int64(more)))
	}
	for _, warning := range warnings {
		s.options.Progress.Warn(warning)
	}
	return nil
}

// describePolicies lists the policies of the whole link, and those of these tables.
func describePolicies(policies []protocol.StricterPolicy, tables []*pairing.Table) string {
	var parts []string
	for _, policy := range policies {
		if policy.Entity == "" {
			parts = append(parts, policy.Setting)
		} else if slices.ContainsFunc(tables, func(t *pairing.Table) bool { return t.Entity == policy.Entity }) {
			parts = append(parts, policy.Setting+" for "+policy.Entity)
		}
	}
	return strings.Join(parts, ", ")
}
