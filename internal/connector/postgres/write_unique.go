package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// indexesQuery describes the unique and exclusion indexes, each with the operators by which two rows clash.
// An index of one partition has that partition's bounds in its predicate.
const indexesQuery = `
SELECT x.relname, NOT i.indimmediate,
	i.indisunique AND i.indisvalid AND i.indrelid = $1 AND i.indpred IS NULL AND i.indexprs IS NULL,
	coalesce((to_jsonb(i) ->> 'indnullsnotdistinct')::bool, false),
	concat_ws(' AND ', 'true', pg_get_expr(i.indpred, i.indrelid), pg_get_partition_constraintdef(i.indrelid)),
	parts.expressions, parts.operators,
	ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = i.indrelid AND (
		attnum = ANY (i.indkey[0 : i.indnkeyatts - 1]) OR i.indexprs IS NOT NULL AND attnum IN (
			SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = i.indexrelid AND refobjid = i.indrelid)))
FROM tree, pg_index i
JOIN pg_class x ON x.oid = i.indexrelid AND NOT x.relispartition,
LATERAL (
	SELECT array_agg(concat('(', pg_get_indexdef(i.indexrelid, place, false), ')',
			' COLLATE ' || nullif(i.indcollation[place - 1], 0)::regcollation) ORDER BY place) AS expressions,
		array_agg((SELECT format('OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname) FROM pg_operator WHERE oid = coalesce(
			(SELECT conexclop[place] FROM pg_constraint WHERE conrelid = i.indrelid AND conindid = i.indexrelid AND contype <> 'f'),
			(SELECT amopopr FROM pg_opclass c JOIN pg_amop ON amopfamily = opcfamily AND amoplefttype = opcintype
				AND amoprighttype = opcintype AND amopstrategy = 3 WHERE c.oid = i.indclass[place - 1]))) ORDER BY place) AS operators
	FROM generate_series(1, i.indnkeyatts) place) parts
WHERE i.indrelid = ANY (tree.oids) AND (i.indisunique OR i.indisexclusion) AND i.indisready
ORDER BY 1`

type uniqueIndex struct {
	Name       string
	Deferrable bool
	Plain      bool // it covers the whole table, by bare columns
	NullsClash bool

	Predicate              string
	Expressions, Operators []string
	Columns                []string // those that the expressions read
}

// provesKey reports whether the index keeps two rows from having the view's key and constants.
func (t *writeTable) provesKey(index uniqueIndex) bool {
	key := columnNames(t.pick(t.view.Key))
	if slices.ContainsFunc(t.pick(t.view.Key), func(c *column) bool { return c.inJSON }) {
		return false // such a key, as it is read, cannot single its row out
	}
	completed := t.view.CompletedKey()
	return index.Plain && len(key) > 0 &&
		!slices.ContainsFunc(t.pick(t.view.Key), func(c *column) bool { return c.unvalidated }) &&
		!slices.ContainsFunc(index.Columns, func(name string) bool { return !slices.Contains(completed, name) }) &&
		!slices.ContainsFunc(key, func(name string) bool { return slices.Contains(t.nullable, name) })
}

// Holders has the server evaluate each index on the new rows. It skips one that reads a column outside the view.
func (tx *writeTx) Holders(
	ctx context.Context, view *connector.View, rows [][]row.Value, yield func(int, *apply.Unique, []row.Value),
) error {
	t := tx.tables[view]
	var sent statement
	incoming := sent.incoming(t, rows, func(c *column) string { return c.base.sql() })
	for _, index := range t.indexes {
		unique := &apply.Unique{Name: index.Name, Deferrable: index.Deferrable}
		if !index.NullsClash {
			unique.Nullable = slices.DeleteFunc(slices.Clone(index.Columns), func(name string) bool { return !slices.Contains(t.nullable, name) })
		}
		err := tx.Try(ctx, func() error {
			_, err := tx.query(ctx, index.clashes(t, incoming), sent.params, func(r record) {
				var holder []row.Value
				if isTrue(r[1]) {
					holder = decode(t.columns, r[2:])
				}
				yield(ordinal(r[0]), unique, holder)
			})
			return err
		})
		if fault := apply.AsFault(err); err != nil && (fault == nil || fault.Kind != apply.Denied) {
			return err
		}
	}
	return nil
}

// clashes is the query that pairs incoming rows with the stored rows that they clash with.
func (index uniqueIndex) clashes(t *writeTable, incoming string) string {
	var parts, conditions []string
	for i, expression := range index.Expressions {
		part := fmt.Sprintf(`"sverka part %d"`, i)
		parts = append(parts, expression+" AS "+part)
		condition := fmt.Sprintf("t.%s %s s.%[1]s", part, index.Operators[i])
		if index.NullsClash {
			condition = fmt.Sprintf("(%s OR t.%s IS NULL AND s.%[2]s IS NULL)", condition, part)
		}
		conditions = append(conditions, condition)
	}
	return fmt.Sprintf(`SELECT s.%[1]s, t."sverka own", %[2]s FROM (SELECT %[1]s, %[3]s FROM %[4]s s WHERE %[5]s) s
		JOIN (SELECT *, %[3]s, (%[8]s) IS TRUE AS "sverka own" FROM %[6]s WHERE %[5]s) t ON %[7]s`,
		ordinalColumn, selectList("t", t.columns), strings.Join(parts, ", "), incoming, index.Predicate, t.table.from(), strings.Join(conditions, " AND "), t.isOwn())
}
