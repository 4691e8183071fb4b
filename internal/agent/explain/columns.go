package explain

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/body"
	"sverka/internal/agent/explain/pattern"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

const (
	// sampleBytes bounds the values that are read for patterns. Where they are long, the samples are smaller.
	sampleBytes = 64 << 20

	// A listed row shows the values of shownColumns of its columns, and about shownRunes of each.
	shownColumns = 4
	shownRunes   = 80
)

var errEnough = errors.New("the sample is large enough")

// countColumns returns the broker's counts for a table, the greatest first.
func (e *Explainer) countColumns(entity string) []protocol.ChangedColumn {
	if audit.LetsStand(e.Policy, protocol.KindBodyMismatch) {
		return nil
	}
	totals := e.Audit.Totals[entity]
	var columns []protocol.ChangedColumn
	for name, open := range totals.Columns {
		if rows := open - totals.UnreadColumns[name]; rows > 0 {
			columns = append(columns, protocol.ChangedColumn{Name: name, Rows: rows, Patterns: []protocol.Pattern{}})
		}
	}
	slices.SortFunc(columns, func(a, b protocol.ChangedColumn) int {
		return cmp.Or(cmp.Compare(b.Rows, a.Rows), cmp.Compare(a.Name, b.Name))
	})
	return columns
}

// columnSample is the values of one changed column in a table's sample.
type columnSample struct {
	index  int // in the table's views
	result *protocol.ChangedColumn
	pairs  []pattern.Pair
	rows   []*sampled // of each pair
}

// tableSample is a table's changed columns, by name.
type tableSample struct {
	table   *table
	codec   *body.Codec
	columns map[string]*columnSample
	indexes []int
}

func newTableSample(t *table) *tableSample {
	s := &tableSample{table: t, codec: body.NewCodec(t.pair), columns: map[string]*columnSample{}, indexes: []int{}}
	for i := range t.result.Columns {
		changed := &t.result.Columns[i]
		index := slices.IndexFunc(t.pair.Source.Columns, func(c connector.ViewColumn) bool { return audit.ColumnName(c) == changed.Name })
		if index >= 0 {
			s.columns[changed.Name] = &columnSample{index: index, result: changed}
			s.indexes = append(s.indexes, index)
		}
	}
	return s
}

// findPatterns reads both copies of the samples' changed rows, and gives each changed column its patterns.
func (e *Explainer) findPatterns(ctx context.Context, tables []*table) error {
	type sampledRow struct {
		of  *tableSample
		row *sampled
	}
	var samples []*tableSample
	var rows []sampledRow
	var wanted []rowCopies
	for _, t := range tables {
		sample := newTableSample(t)
		samples = append(samples, sample)
		for _, s := range t.sample {
			if len(s.Columns) > 0 {
				rows = append(rows, sampledRow{of: sample, row: s})
				wanted = append(wanted, rowCopies{pair: t.pair, uid: s.UID, columns: sample.indexes})
			}
		}
	}

	size := 0
	reader := &copyReader{explainer: e}
	err := reader.each(ctx, wanted, func(i int, copies rowCopies) error {
		if size > sampleBytes {
			return errEnough
		}
		size += len(copies.source) + len(copies.target)
		return rows[i].of.add(rows[i].row, copies)
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	for _, sample := range samples {
		for _, column := range sample.columns {
			sample.conclude(column)
		}
	}
	return nil
}

// add passes over a row that has gone since the audit, and over values that have become equal.
func (s *tableSample) add(sampledRow *sampled, copies rowCopies) error {
	if copies.source == nil || copies.target == nil {
		return nil
	}
	source, sourceErr := s.codec.Decode(copies.source)
	target, targetErr := s.codec.Decode(copies.target)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	pair := s.table.pair
	for _, name := range sampledRow.Columns {
		column := s.columns[name]
		if column == nil || pair.Equal(column.index, source[column.index], target[column.index]) {
			continue
		}
		i := column.index
		if len(sampledRow.Values) < shownColumns {
			sampledRow.Values = append(sampledRow.Values, shownPair(name, source[i], target[i]))
		}
		if len(column.pairs) < sampledRows {
			column.pairs = append(column.pairs, pattern.Pair{Source: pair.Source.Compared(i, source[i]), Target: pair.Target.Compared(i, target[i])})
			column.rows = append(column.rows, sampledRow)
		}
	}
	return nil
}

func (s *tableSample) conclude(column *columnSample) {
	source := s.table.pair.Source.Columns[column.index]
	target := s.table.pair.Target.Columns[column.index]
	kinds := pattern.Column{As: source.As.Kind, Source: source.Type.Kind, Target: target.Type.Kind}
	for _, group := range pattern.Find(kinds, column.pairs) {
		found := protocol.Pattern{Kind: group.Pattern.Kind, Detail: group.Pattern.Detail, Rows: int64(len(group.Pairs)), Sampled: int64(len(column.pairs))}
		if group.Pattern.Rule != "" {
			found.Rule = yamlKey(source.Name) + ": {" + group.Pattern.Rule + "}"
		}
		column.result.Patterns = append(column.result.Patterns, found)
		for _, i := range group.Pairs {
			counted := column.rows[i]
			if counted.patterns == nil {
				counted.patterns = map[string]pattern.Pattern{}
			}
			counted.patterns[column.result.Name] = group.Pattern
		}
	}
}

var plainKey = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

func yamlKey(name string) string {
	if plainKey.MatchString(name) && !strings.EqualFold(name, "null") {
		return name
	}
	return strconv.Quote(name)
}

// shownPair cuts long values to the stretch in which they first differ.
func shownPair(column string, source, target row.Value) protocol.ValuePair {
	ours := []rune(source.Text)
	theirs := []rune(target.Text)
	same := 0
	for same < min(len(ours), len(theirs)) && ours[same] == theirs[same] {
		same++
	}
	from := 0
	if max(len(ours), len(theirs)) > shownRunes {
		from = max(0, same-shownRunes/2)
	}
	shown := func(value row.Value, runes []rune) *string {
		if value.Null {
			return nil
		}
		text := string(runes[from:min(len(runes), from+shownRunes)])
		if from > 0 {
			text = "…" + text
		}
		if len(runes) > from+shownRunes {
			text += "…"
		}
		return new(strings.ReplaceAll(text, "\x00", "␀")) // the broker cannot store a NUL
	}
	return protocol.ValuePair{Column: column, Source: shown(source, ours), Target: shown(target, theirs)}
}
