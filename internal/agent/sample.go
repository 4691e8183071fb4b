package agent

import (
	"context"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/protocol"
)

const (
	// A run names about sampleRows of its open discrepancies, but a few for every table that has any.
	sampleRows      = 100
	sampleRowsLeast = 5
	// dryRunRows is how many of a table's writes a dry run names. It counts them all.
	dryRunRows = 1000
)

// sample names the first rows that differ in each table.
func (s *source) sample(ctx context.Context, r *Result) error {
	var differing []*TableResult
	for i := range r.Tables {
		if t := &r.Tables[i]; t.Error == "" && t.Differences() > 0 {
			differing = append(differing, t)
		}
	}
	for _, t := range differing {
		page, err := s.firstDiscrepancies(ctx, protocol.DiscrepancyQuery{
			Paging:            protocol.Paging{Limit: max(sampleRows/len(differing), sampleRowsLeast)},
			DiscrepancyFilter: s.readBy(t),
		})
		if err != nil {
			return err
		}
		for _, d := range page {
			if d.SourceUID != nil && !s.lets(d.Kind) {
				t.Rows = append(t.Rows, difference(&d))
			}
		}
	}
	return nil
}

// readBy picks a table's discrepancies, but for those that the run's filter left out.
func (s *source) readBy(t *TableResult) protocol.DiscrepancyFilter {
	filter := protocol.DiscrepancyFilter{Entity: t.Entity}
	if t.Unread > 0 {
		filter.RunID = s.runID
	}
	return filter
}

func (s *source) firstDiscrepancies(ctx context.Context, query protocol.DiscrepancyQuery) (page []protocol.Discrepancy, err error) {
	for page, err = range s.link.Discrepancies(ctx, query) {
		break
	}
	return page, err
}

func difference(d *protocol.Discrepancy) Difference {
	named := Difference{ID: d.ID, Kind: d.Kind, UID: *d.SourceUID, Ref: d.Details.Ref, Side: d.Details.Side}
	named.MovedFrom, named.MovedTo = d.Details.MovedFrom, d.Details.MovedTo
	named.Message = d.Details.Message
	if d.Label != nil {
		named.Label = *d.Label
	}
	return named
}

// rehearse works out what a repair would write, by the steps of a real one up to the packet.
func (s *source) rehearse(ctx context.Context, r *Result) error {
	for i := range r.Tables {
		result := &r.Tables[i]
		t := s.plan.Table(result.Entity)
		err := s.wanted(ctx, t, writableKinds, func(page []protocol.Discrepancy) error {
			held, err := s.held(ctx, page)
			if err != nil {
				return err
			}
			return s.inSnapshot(ctx, func(snapshot connector.Snapshot) error {
				return s.confirmed(ctx, snapshot, t, page, func(d *protocol.Discrepancy, _ *connector.Row) error {
					if !held[*d.SourceUID] {
						result.plan(d)
					}
					return nil
				})
			})
		})
		if err != nil {
			return err
		}
	}
	r.Troubles = s.troubles.outcomes
	return nil
}

func (s *source) held(ctx context.Context, page []protocol.Discrepancy) (map[string]bool, error) {
	roots := make([]protocol.HoldsRoot, len(page))
	for i, d := range page {
		roots[i] = protocol.HoldsRoot{Entity: d.Entity, UID: protocol.Text(*d.SourceUID), Deleted: d.Kind == protocol.KindExtra}
	}
	holds, err := s.link.Holds(ctx, s.Policy, roots)
	held := make(map[string]bool, len(holds))
	for _, hold := range holds {
		held[string(hold.UID)] = true
		s.troubles.add(protocol.Outcome{Entity: hold.Entity, UID: hold.UID, State: protocol.ObjectHeld, Message: hold.Reason})
	}
	return held, err
}

func (t *TableResult) plan(d *protocol.Discrepancy) {
	switch {
	case d.Kind == protocol.KindExtra:
		t.Written.Deleted++
	case d.Kind == protocol.KindMissing && d.Details.MovedFrom == "":
		t.Written.Inserted++
	default:
		t.Written.Updated++
	}
	if len(t.Rows) < dryRunRows {
		t.Rows = append(t.Rows, difference(d))
	}
}

// uploadBodies asks for both bodies of the named rows and gives the source's: a one-off run leaves no agent to ask later.
// The target gives its own when the session ends.
func (s *source) uploadBodies(ctx context.Context, r *Result) error {
	var ids []string
	for _, t := range r.Tables {
		for _, d := range t.Rows {
			if slices.Contains(writableKinds, d.Kind) && (!s.DryRun || d.changed() || len(ids) < sampleRows) {
				ids = append(ids, d.ID)
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	for chunk := range slices.Chunk(ids, protocol.MaxReports) {
		if err := s.link.RequestBodies(ctx, chunk); err != nil {
			return err
		}
	}
	_, err := s.answerBodies(ctx, 0)
	return err
}

func (d *Difference) changed() bool {
	return slices.Contains(changedKinds, d.Kind) || d.MovedFrom != ""
}

// nameColumns reads back, once both bodies are in, which columns differ in the named rows.
func (s *source) nameColumns(ctx context.Context, r *Result) error {
	for _, t := range r.Tables {
		changed := map[protocol.Kind]map[string]*Difference{}
		listed := map[protocol.Kind]int{}
		for i := range t.Rows {
			d := &t.Rows[i]
			if listed[d.Kind]++; !d.changed() {
				continue
			}
			if changed[d.Kind] == nil {
				changed[d.Kind] = map[string]*Difference{}
			}
			changed[d.Kind][d.ID] = d
		}
		for kind, byID := range changed {
			filter := s.readBy(&t)
			filter.Kind = kind
			if err := s.nameColumnsOf(ctx, filter, listed[kind], byID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *source) nameColumnsOf(ctx context.Context, filter protocol.DiscrepancyFilter, listed int, byID map[string]*Difference) error {
	query := protocol.DiscrepancyQuery{Paging: protocol.Paging{Limit: listed}, Include: "diff", DiscrepancyFilter: filter}
	if s.DryRun { // its rows are not simply the first open ones
		query.Limit, query.Status = protocol.MaxLimit, protocol.DiscrepancyUnresolved
	}
	page, err := s.firstDiscrepancies(ctx, query)
	for _, found := range page {
		if named := byID[found.ID]; named != nil {
			named.Columns = columnsOf(found)
		}
	}
	return err
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// columnsOf takes the first step of each JSON Pointer in a diff.
func columnsOf(d protocol.Discrepancy) (columns []string) {
	for _, field := range d.Diff {
		if column, _, _ := strings.Cut(strings.TrimPrefix(field.Path, "/"), "/"); column != "" {
			columns = append(columns, unescapePointer.Replace(column))
		}
	}
	return columns
}
