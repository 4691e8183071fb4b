// Package explain picks the rows that a one-off run shows to people, and finds out how they differ.
package explain

import (
	"context"
	"slices"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/plan"
	"sverka/internal/client"
	"sverka/internal/protocol"
)

// A run names about sampleRows of its open discrepancies, but a few for every table that has any.
const (
	sampleRows      = 100
	sampleRowsLeast = 5
)

func differenceOf(d *protocol.Discrepancy) protocol.Difference {
	difference := protocol.Difference{
		ID:        d.ID,
		Kind:      d.Kind,
		UID:       *d.SourceUID,
		Message:   d.Details.Message,
		Ref:       d.Details.Ref,
		Side:      d.Details.Side,
		MovedFrom: d.Details.MovedFrom,
		MovedTo:   d.Details.MovedTo,
	}
	if d.Label != nil {
		difference.Label = *d.Label
	}
	return difference
}

// onBothSides reports whether there are two copies of the row to compare.
func onBothSides(d *protocol.Difference) bool {
	return d.Kind == protocol.KindBodyMismatch || d.Kind == protocol.KindVersionMismatch || d.MovedFrom != ""
}

// Sample is the rows that a run names.
type Sample struct {
	// Rows are by entity.
	Rows map[string][]protocol.Difference

	audit *audit.Audit

	// planned says that the rows are a dry run's changes, and not simply the first open discrepancies.
	planned bool
}

// FirstOpen samples the first open discrepancies of each table, but for those that the run's policy lets stand.
func FirstOpen(ctx context.Context, found *audit.Audit, policy protocol.Policy) (*Sample, error) {
	var differing []string
	for _, table := range found.Tables() {
		verdict := found.Verdict(table, policy)
		if verdict.Error == "" && len(verdict.Open) > 0 {
			differing = append(differing, table.Entity)
		}
	}
	sample := &Sample{Rows: map[string][]protocol.Difference{}, audit: found}
	for _, entity := range differing {
		page, err := firstPage(ctx, found.Source.Link, protocol.DiscrepancyQuery{
			Paging:            protocol.Paging{Limit: max(sampleRows/len(differing), sampleRowsLeast)},
			DiscrepancyFilter: sample.filter(entity),
		})
		if err != nil {
			return nil, err
		}
		for _, d := range page {
			if d.SourceUID != nil && !audit.LetsStand(policy, d.Kind) {
				sample.Rows[entity] = append(sample.Rows[entity], differenceOf(&d))
			}
		}
	}
	return sample, nil
}

// FirstPlanned samples the first changes that a dry run counted in each table.
func FirstPlanned(found *audit.Audit, counted map[string]*plan.Counted) *Sample {
	sample := &Sample{Rows: map[string][]protocol.Difference{}, audit: found, planned: true}
	for entity, table := range counted {
		for _, d := range table.First {
			sample.Rows[entity] = append(sample.Rows[entity], differenceOf(&d))
		}
	}
	return sample
}

// UploadCopies asks for both copies of the sample's rows and gives the source's, since a one-off run leaves no agent
// to ask later. The target gives its own when the session ends.
func (s *Sample) UploadCopies(ctx context.Context) error {
	var ids []string
	for _, table := range s.audit.Tables() {
		for _, d := range s.Rows[table.Entity] {
			// A dry run names many rows, and needs the copies only of those whose columns it can then name.
			needed := !s.planned || onBothSides(&d) || len(ids) < sampleRows
			if needed && slices.Contains(plan.MendableKinds, d.Kind) {
				ids = append(ids, d.ID)
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	for chunk := range slices.Chunk(ids, protocol.MaxReports) {
		if err := s.audit.Source.Link.RequestBodies(ctx, chunk); err != nil {
			return err
		}
	}
	_, err := audit.UploadCopies(ctx, s.audit.Source, 0)
	return err
}

// filter picks a table's discrepancies, but for those that the run's row filter left unread.
func (s *Sample) filter(entity string) protocol.DiscrepancyFilter {
	filter := protocol.DiscrepancyFilter{Entity: entity}
	if protocol.Total(s.audit.Totals[entity].Unread) > 0 {
		filter.RunID = s.audit.RunID
	}
	return filter
}

func firstPage(ctx context.Context, link *client.Link, query protocol.DiscrepancyQuery) ([]protocol.Discrepancy, error) {
	for page, err := range link.Discrepancies(ctx, query) {
		return page, err
	}
	return nil, nil
}
