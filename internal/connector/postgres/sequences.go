package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// FaultySequences implements connector.SequenceChecker, for the sequences whose very numbers a column holds.
func (db *Database) FaultySequences(ctx context.Context, of *connector.Table) ([]connector.SequenceFault, error) {
	t, err := db.table(ctx, of)
	if err != nil {
		return nil, err
	}
	listing := strings.ReplaceAll(sequencesQuery, "$1", fmt.Sprint(t.oid)) + " ORDER BY a.attnum, 2"
	results, err := db.runScript(ctx, db.beginReading()+listing+"; COMMIT")
	if err != nil {
		return nil, err
	}
	var faults []connector.SequenceFault
	for _, r := range results[0] {
		s := sequence{Column: string(r[0]), Name: string(r[1]), Increment: integer(r[2]), Min: integer(r[3]), Max: integer(r[4]), Direct: isTrue(r[5])}
		c, err := t.column(s.Column)
		if err != nil || !s.Direct || c.Type.Kind != row.Number {
			continue
		}
		fault := connector.SequenceFault{Sequence: s.Name, Column: s.Column}
		behind, err := db.runScript(ctx, db.beginReading()+s.ifBehind(t, c)+"; COMMIT")
		failure, isRefusal := errors.AsType[*pgconn.PgError](err)
		switch {
		case isRefusal && failure.Code == "42501":
			fault.Denied = true
		case err != nil:
			return nil, err
		case len(behind[0]) == 0:
			continue
		default:
			fault.Next = string(behind[0][0][0])
			fault.Reached = string(behind[0][0][1])
		}
		faults = append(faults, fault)
	}
	return faults, nil
}

// ifBehind selects the sequence's next number and the column's furthest, unless the first is past the second.
func (s sequence) ifBehind(t *table, c *column) string {
	return fmt.Sprintf("SELECT upcoming, reached FROM (SELECT last_value::numeric + is_called::int * %[1]d AS upcoming FROM %[2]s) place, "+
		"(%[3]s) used WHERE (reached - upcoming) / %[1]d >= 0", s.Increment, s.Name, s.reached(t, c))
}

// reached selects the furthest of the column's values that the sequence could give.
func (s sequence) reached(t *table, c *column) string {
	furthest := "max"
	if s.Increment < 0 {
		furthest = "min"
	}
	return fmt.Sprintf("SELECT %[1]s(%[2]s)::numeric AS reached FROM %[3]s WHERE %[2]s BETWEEN %[4]d AND %[5]d", furthest, quote(c.Name), t.from(), s.Min, s.Max)
}
