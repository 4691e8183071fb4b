package daycheck

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"sverka/internal/protocol"
	"sverka/internal/spelling"
	"sverka/internal/tabular"
)

// term is one line of a roster file.
type term struct {
	period protocol.RosterPeriod
	line   int64
}

func readRoster(path string, content Content) ([]protocol.RosterPeriod, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the roster: %w", err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("the roster %s is empty; it needs a column named key, and a line for each expected part", path)
	}
	var roster []protocol.RosterPeriod
	byKey := map[protocol.Text][]term{}
	query := tabular.Query{Columns: []string{"key", "owner", "required", "from", "to"}, Optional: 4, Ragged: true, Charset: content.Charset}
	_, err = tabular.Read(path, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), query, func(row tabular.Row) error {
		period, err := newPeriod(row, content.DateOrder)
		if err != nil {
			return fmt.Errorf("line %d: %w", row.Position, err)
		}
		key := period.Member.Key
		for _, other := range byKey[key] {
			if period.Overlaps(other.period) {
				return fmt.Errorf("lines %d and %d both list %q for the same days", other.line, row.Position, key)
			}
		}
		roster = append(roster, period)
		byKey[key] = append(byKey[key], term{period: period, line: row.Position})
		return nil
	})
	if err == nil && len(roster) == 0 {
		err = errors.New("it lists no keys")
	}
	if err != nil {
		return nil, fmt.Errorf("the roster %s cannot be used: %w", path, err)
	}
	return roster, nil
}

func newPeriod(row tabular.Row, order spelling.Order) (protocol.RosterPeriod, error) {
	period := protocol.RosterPeriod{Member: protocol.Member{Key: protocol.Text(row.Cells[0].Text), Owner: row.Cells[1].Text}}
	required := row.Cells[2].Text
	if value, ok := spelling.Bool(required); ok {
		period.Member.Required = &value
	} else if required != "" {
		return period, fmt.Errorf("required is %s, not true or false", quote(required))
	}
	var err error
	period.From, err = optionalDate("from", row.Cells[3].Text, order)
	if err != nil {
		return period, err
	}
	period.To, err = optionalDate("to", row.Cells[4].Text, order)
	if err != nil {
		return period, err
	}
	if period.To != "" && period.To < period.From {
		return period, fmt.Errorf("to, %s, is before from, %s", period.To, period.From)
	}
	return period, period.Member.Validate()
}

func optionalDate(column, text string, order spelling.Order) (protocol.Date, error) {
	if text == "" {
		return "", nil
	}
	day, err := spelling.Date(text, order, time.UTC)
	if err != nil {
		return "", fmt.Errorf("%s %s %w", column, quote(text), err)
	}
	return protocol.Date(day), nil
}
