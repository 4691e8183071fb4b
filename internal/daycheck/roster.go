package daycheck

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"sverka/internal/protocol"
	"sverka/internal/spelling"
	"sverka/internal/tabular"
)

// term is one line of a roster file: a member, and the first and last day that it owes. Either day may be empty.
type term struct {
	member   protocol.Member
	from, to protocol.Date
	line     int64
}

// rosterFile is a roster with its history.
type rosterFile []term

const (
	startOfTime protocol.Date = "0001-01-01"
	endOfTime   protocol.Date = "9999-12-31"
)

func readRoster(path string, content Content) (rosterFile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the roster: %w", err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("the roster %s is empty; it needs a column named key, and a line for each expected part", path)
	}
	var roster rosterFile
	byKey := map[protocol.Text][]term{}
	query := tabular.Query{Columns: []string{"key", "owner", "required", "from", "to"}, Optional: 4, Ragged: true, Charset: content.Charset}
	_, err = tabular.Read(path, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), query, func(row tabular.Row) error {
		t, err := newTerm(row, content.DateOrder)
		if err != nil {
			return fmt.Errorf("line %d: %w", row.Position, err)
		}
		for _, other := range byKey[t.member.Key] {
			if t.from <= other.to && other.from <= t.to {
				return fmt.Errorf("lines %d and %d both list %q for the same days", other.line, t.line, t.member.Key)
			}
		}
		roster, byKey[t.member.Key] = append(roster, t), append(byKey[t.member.Key], t)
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

func newTerm(row tabular.Row, order spelling.Order) (term, error) {
	key, owner, required, from, to := row.Cells[0].Text, row.Cells[1].Text, row.Cells[2].Text, row.Cells[3].Text, row.Cells[4].Text
	t := term{member: protocol.Member{Key: protocol.Text(key), Owner: owner}, line: row.Position}
	if value, ok := spelling.Bool(required); ok {
		t.member.Required = &value
	} else if required != "" {
		return t, fmt.Errorf("required is %s, not true or false", quote(required))
	}
	date := func(column, text string) (protocol.Date, error) {
		day, err := spelling.Date(text, order, time.UTC)
		if err != nil && text != "" {
			return "", fmt.Errorf("%s %s %w", column, quote(text), err)
		}
		return protocol.Date(day), nil
	}
	var badFrom, badTo error
	t.from, badFrom = date("from", from)
	t.to, badTo = date("to", to)
	if t.to = cmp.Or(t.to, endOfTime); t.to < t.from {
		return t, fmt.Errorf("to, %s, is before from, %s", t.to, t.from)
	}
	return t, cmp.Or(protocol.CheckName("key", key), protocol.CheckText("owner", owner), badFrom, badTo)
}

// on lists who owes a part on a day. The empty day comes before all others.
func (r rosterFile) on(day protocol.Date) []protocol.Member {
	members := []protocol.Member{}
	for _, t := range r {
		if t.from <= day && day <= t.to {
			members = append(members, t.member)
		}
	}
	return members
}

// changesAfter lists the later days on which someone joins or has left, in order.
func (r rosterFile) changesAfter(day protocol.Date) []protocol.Date {
	var days []protocol.Date
	for _, t := range r {
		if days = append(days, t.from); t.to != endOfTime {
			days = append(days, nextDay(t.to))
		}
	}
	days = slices.DeleteFunc(days, func(change protocol.Date) bool { return change <= day })
	slices.Sort(days)
	return slices.Compact(days)
}

func nextDay(day protocol.Date) protocol.Date {
	date, _ := day.Parse("date") // Every date here has been parsed before.
	return protocol.DateOf(date.AddDate(0, 0, 1))
}
