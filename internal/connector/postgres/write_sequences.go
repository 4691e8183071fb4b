package postgres

import (
	"context"
	"fmt"

	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// sequencesQuery finds the sequences that a column owns, or that its default or its domain's names.
// One is direct when the column holds its very numbers.
const sequencesQuery = `
SELECT a.attname, format('%s.%I', s.relnamespace::regnamespace, s.relname), q.seqincrement, q.seqmin, q.seqmax,
	coalesce(coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault) ~ '^\(*nextval\(''([^'']|'''')*''::regclass\)(\)::[^()]+)*$', true)
FROM pg_attribute a
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum,
LATERAL (
	SELECT objid FROM pg_depend
	WHERE refclassid = 'pg_class'::regclass AND refobjid = a.attrelid AND refobjsubid = a.attnum
		AND classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
	UNION
	SELECT refobjid FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND refclassid = 'pg_class'::regclass
	UNION
	SELECT refobjid FROM pg_depend
	WHERE classid = 'pg_type'::regclass AND objid = t.oid AND refclassid = 'pg_class'::regclass AND d.oid IS NULL) used(oid)
JOIN pg_sequence q ON q.seqrelid = used.oid
JOIN pg_class s ON s.oid = used.oid
WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped`

type sequence struct {
	Column, Name        string // the name is quoted
	Increment, Min, Max int64
	Direct              bool
}

// advanceSequences moves each sequence behind a written column past that column's values.
// It runs before the commit, so that no row is ever visible while its number may still be handed out.
func (tx *writeTx) advanceSequences(ctx context.Context, t *writeTable) error {
	for _, s := range t.sequences {
		if !t.written[s.Column] {
			continue
		}
		c := t.columns[t.position(s.Column)]
		if !s.Direct || c.Type.Kind != row.Number {
			tx.options.Warn(fmt.Sprintf("%s.%s is made from the sequence %s, whose place cannot be told from the rows. "+
				"The application's next insert may collide; copy the source's place with SELECT setval(%s, …)",
				t.table.Entity(), s.Column, s.Name, literal(s.Name)))
			continue
		}
		// Of two writers that read a sequence at once, the later could set it back.
		if err := tx.takeTurn(ctx, "sequences"); err != nil {
			return err
		}
		statement := s.advance(t.table, c)
		err := tx.Try(ctx, func() error { return tx.exec(ctx, statement) })
		if fault := apply.AsFault(err); fault != nil {
			tx.options.Warn(fmt.Sprintf("the sequence %s was not advanced: %s. The application's next insert into %s may collide; "+
				"as the sequence's owner, run: %s;", s.Name, fault.Message, t.table.Entity(), statement))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// advance is the statement that moves the sequence to the last of its steps that the column has reached, if that is
// further on. Whole steps keep it to its own numbers where several servers share a range by stepping.
func (s sequence) advance(t *table, c *column) string {
	return fmt.Sprintf("SELECT setval(%[1]s, (last_value + div(reached - last_value, %[2]d) * %[2]d)::bigint) "+
		"FROM %[3]s, (%[4]s) used "+
		"WHERE (reached - last_value) / %[2]d >= is_called::int",
		literal(s.Name), s.Increment, s.Name, s.reached(t, c))
}
