package odata

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// maxOptionBytes bounds $select and $filter once escaped, so that together they pass IIS's 2,048-byte limit on a query.
const maxOptionBytes = 900

// query reads some columns of one set.
type query struct {
	*service
	set     *entitySet
	columns []connector.Column
	fields  string // for $select; "" for all
}

func (s *snapshot) query(view *connector.View) (*query, error) {
	set, err := s.schema.setOf(view)
	if err != nil {
		return nil, err
	}
	columns := columnsOf(view)
	return &query{service: s.service, set: set, columns: columns, fields: set.selection(columns)}, nil
}

// selection names the columns and what is needed to read them, or all but the tabular sections if that is too long.
func (s *entitySet) selection(columns []connector.Column) string {
	fields := slices.Clone(s.table.Key)
	for _, column := range columns {
		fields = append(fields, column.Name)
		if s.isComposite(column.Name) {
			fields = append(fields, column.Name+typeSuffix)
		}
	}
	for _, field := range []string{dataVersion, deletionMark} {
		if s.types[field] != "" {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	switch list := strings.Join(slices.Compact(fields), ","); {
	case len(url.QueryEscape(list)) <= maxOptionBytes:
		return list
	case len(s.sections) > 0:
		return "**"
	}
	return ""
}

// options makes a query of names and values by turns, leaving out the empty ones.
func options(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	return values
}

// list reads one answer's worth of rows.
func (q *query) list(ctx context.Context, pairs ...string) ([]object, error) {
	body, err := q.get(ctx, options(append(pairs, "$format", "json", "$select", q.fields)...), q.set.table.Name)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Value *[]object `json:"value"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, fmt.Errorf("1C's answer is cut off or is not JSON: %w", err)
	}
	if answer.Value == nil {
		return nil, errors.New("1C's answer holds no list of rows")
	}
	return *answer.Value, nil
}

func (q *query) values(o object) ([]row.Value, error) { return q.set.values(o, q.columns, q.nulls) }
