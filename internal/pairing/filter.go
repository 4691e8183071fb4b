package pairing

import (
	"net/url"
	"strings"
	"time"

	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Filter reads partition ids back into conditions, so that a side's database can skip the other rows.
// It may match more rows than the partitions hold, never fewer; nil is the whole table.
func (t *Table) Filter(side protocol.Side, partitions []string) connector.Filter {
	var filter connector.Filter
	for _, id := range partitions {
		bounds := t.bounds(t.View(side), id)
		if len(bounds) == 0 {
			return nil
		}
		filter = append(filter, bounds)
	}
	return filter
}

// bounds goes segment by segment, since a value never holds a slash. A segment with two columns cannot be taken apart surely.
func (t *Table) bounds(view *connector.View, id string) []connector.Bound {
	segments := strings.Split(id, "/")
	patterns := t.Partition.segments()
	if len(segments) != len(patterns) || strings.Contains(id, digestMark) {
		return nil
	}
	var bounds []connector.Bound
	for i, pattern := range patterns {
		if len(pattern.columns) != 1 {
			continue
		}
		value, hasPrefix := strings.CutPrefix(segments[i], pattern.prefix)
		value, hasSuffix := strings.CutSuffix(value, pattern.suffix)
		if bound, ok := pattern.columns[0].bound(view, value); ok && hasPrefix && hasSuffix {
			bounds = append(bounds, bound)
		}
	}
	return bounds
}

// segmentPattern is the part of a format between two slashes.
type segmentPattern struct {
	prefix, suffix string
	columns        []formatPiece
}

func (f Format) segments() []segmentPattern {
	patterns := []segmentPattern{{}}
	for _, piece := range f {
		for i, literal := range strings.Split(piece.literal, "/") {
			if i > 0 {
				patterns = append(patterns, segmentPattern{})
			}
			switch last := &patterns[len(patterns)-1]; {
			case piece.column >= 0:
				last.columns = append(last.columns, piece)
			case len(last.columns) == 0:
				last.prefix += literal
			default:
				last.suffix += literal
			}
		}
	}
	return patterns
}

func (p formatPiece) bound(view *connector.View, segment string) (connector.Bound, bool) {
	bound := connector.Bound{Column: p.column}
	column := view.Columns[p.column]
	// A column compared as another type may spell the value in ways that the database would not call equal.
	if !column.Type.Equal(column.As) || column.Rule.Normalizes() || segment == nullSegment || segment == emptySegment {
		return bound, false
	}
	if p.period == "" {
		text, err := url.PathUnescape(segment)
		bound.Equal = &row.Value{Text: text}
		return bound, err == nil
	}
	from, err := time.Parse(periodLayouts[p.period], segment)
	to := from.AddDate(0, 0, 1)
	switch p.period {
	case config.Month:
		to = from.AddDate(0, 1, 0)
	case config.Year:
		to = from.AddDate(1, 0, 0)
	case config.Day:
	}
	bound.From = from.Format(time.DateOnly)
	bound.To = to.Format(time.DateOnly)
	return bound, err == nil && column.As.Kind != row.Text && from.Year() > 0
}
