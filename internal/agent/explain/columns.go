package explain

import (
	"context"
	"strings"

	"sverka/internal/protocol"
)

// NameColumns reads back from the broker, once both copies are in, which columns differ in the sample's rows.
func (s *Sample) NameColumns(ctx context.Context) error {
	for entity, rows := range s.Rows {
		listed := map[protocol.Kind]int{}
		toName := map[protocol.Kind]map[string]*protocol.Difference{}
		for i := range rows {
			d := &rows[i]
			listed[d.Kind]++
			if !onBothSides(d) {
				continue
			}
			if toName[d.Kind] == nil {
				toName[d.Kind] = map[string]*protocol.Difference{}
			}
			toName[d.Kind][d.ID] = d
		}
		for kind, byID := range toName {
			if err := s.nameColumnsOf(ctx, entity, kind, listed[kind], byID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sample) nameColumnsOf(ctx context.Context, entity string, kind protocol.Kind, listed int, byID map[string]*protocol.Difference) error {
	query := protocol.DiscrepancyQuery{Paging: protocol.Paging{Limit: listed}, DiscrepancyFilter: s.filter(entity), Include: "diff"}
	query.Kind = kind
	if s.planned {
		query.Limit = protocol.MaxLimit
		query.Status = protocol.DiscrepancyUnresolved
	}
	page, err := firstPage(ctx, s.audit.Source.Link, query)
	if err != nil {
		return err
	}
	for _, found := range page {
		if d := byID[found.ID]; d != nil {
			d.Columns = columnsOf(found.Diff)
		}
	}
	return nil
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// columnsOf takes the first step of each JSON Pointer in a diff.
func columnsOf(diff []protocol.FieldDiff) []string {
	var columns []string
	for _, field := range diff {
		column, _, _ := strings.Cut(strings.TrimPrefix(field.Path, "/"), "/")
		if column != "" {
			columns = append(columns, unescapePointer.Replace(column))
		}
	}
	return columns
}
