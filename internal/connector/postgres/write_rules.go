package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
)

// writeTable is a view that a batch writes. What decides safety is read anew in each batch, under a lock that keeps out
// a new foreign key or trigger.
type writeTable struct {
	*selection
	rules apply.Rules

	modifiers []int                  // each column's length, scale or precision, as PostgreSQL packs it; -1 for none
	samples   []string               // for each text column, a value that shows its spelling, or ""
	spellings []map[row.Value]string // for each column, how it must spell some values, by their canonical text
	nullable  []string
	indexes   []uniqueIndex
	sequences []sequence
	disabled  []trigger
	rewritten bool // it has rules, which COPY would pass by

	written map[string]bool // the columns that the batch has written
}

const attributesQuery = `
WITH RECURSIVE c AS (
	SELECT attname, attidentity, attgenerated, atttypid AS type, atttypmod AS modifier, attnotnull AS required
	FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
	UNION ALL
	SELECT attname, attidentity, attgenerated, typbasetype, typtypmod, required OR typnotnull
	FROM c JOIN pg_type t ON t.oid = c.type AND typtype = 'd')
SELECT attname, type, modifier, required, attidentity = 'a', attgenerated <> ''
FROM c JOIN pg_type t ON t.oid = c.type AND typtype <> 'd'`

type attribute struct {
	Name                       string
	Base                       uint32
	Modifier                   int
	NotNull, Always, Generated bool
}

// referrersQuery unites the foreign keys that partitions declare alike, and reads them through their root, where the
// privileges are. Each is joined by its own operators and its parent's collation, so that it finds whatever a cascade
// would. A key that leads to one partition is also disturbed by a row that moves out of it, as if by a delete.
const referrersQuery = `
SELECT min(k.conname::text), n.nspname || '.' || child.relname, pairs.columns, pairs.parent_columns,
	bool_or(k.confdeltype NOT IN ('a', 'r')),
	bool_or(k.confupdtype NOT IN ('a', 'r') OR k.confrelid <> $1 AND k.confdeltype NOT IN ('a', 'r')),
	bool_or(k.confrelid <> $1), bool_or(coalesce((to_jsonb(k) ->> 'conperiod')::bool, false)),
	format('%s%I.%I c WHERE %s', CASE WHEN child.relkind <> 'p' THEN 'ONLY ' END, n.nspname, child.relname, pairs.condition)
FROM tree, pg_constraint k
JOIN pg_class child ON child.oid = coalesce(pg_partition_root(k.conrelid), k.conrelid)
JOIN pg_namespace n ON n.oid = child.relnamespace,
LATERAL (
	SELECT array_agg(c.attname::text ORDER BY place) AS columns, array_agg(p.attname::text ORDER BY place) AS parent_columns,
		string_agg(format('t.%I%s OPERATOR(%s.%s) c.%I%s%s',
			p.attname, CASE WHEN l.typtype <> 'p' THEN '::' || format_type(l.oid, -1) END, o.oprnamespace::regnamespace, o.oprname,
			c.attname, CASE WHEN r.typtype <> 'p' THEN '::' || format_type(r.oid, -1) END,
			CASE WHEN p.attcollation <> 0 AND p.attcollation <> c.attcollation THEN ' COLLATE ' || p.attcollation::regcollation END),
			' AND ' ORDER BY place) AS condition
	FROM unnest(k.conkey, k.confkey, k.conpfeqop) WITH ORDINALITY u(child_number, parent_number, operator, place)
	JOIN pg_attribute c ON c.attrelid = k.conrelid AND c.attnum = child_number
	JOIN pg_attribute p ON p.attrelid = k.confrelid AND p.attnum = parent_number
	JOIN pg_operator o ON o.oid = operator
	JOIN pg_type l ON l.oid = o.oprleft
	JOIN pg_type r ON r.oid = o.oprright) pairs
WHERE k.contype = 'f' AND k.conparentid = 0 AND k.confrelid = ANY (tree.oids)
GROUP BY n.nspname, child.relname, child.relkind, pairs.columns, pairs.parent_columns, pairs.condition
ORDER BY 1, 2`

type referrer struct {
	Name, Child                     string
	Columns, ParentColumns          []string
	OnDelete, OnUpdate, ToPartition bool
	Period                          bool
	Relation                        string
}

// Prepare locks the table against changes to its definition, reads that, and turns its triggers off if asked to.
func (tx *writeTx) Prepare(ctx context.Context, view *connector.View) (apply.Rules, error) {
	s, err := tx.db.selection(ctx, view)
	if err != nil {
		return apply.Rules{}, err
	}
	if err := tx.takeTurn(ctx, tx.turnName(s)...); err != nil {
		return apply.Rules{}, err
	}
	if err := tx.checkConstants(ctx, s); err != nil {
		return apply.Rules{}, err
	}
	if err := tx.exec(ctx, "LOCK "+s.table.from()+" IN ROW EXCLUSIVE MODE"); err != nil {
		return apply.Rules{}, err
	}
	t, err := tx.describe(ctx, s)
	if err != nil {
		return apply.Rules{}, err
	}
	return t.rules, nil
}

// describe reads what decides how a table is written, and adds the table to the transaction's.
func (tx *writeTx) describe(ctx context.Context, s *selection) (*writeTable, error) {
	var (
		t          = &writeTable{selection: s, written: map[string]bool{}}
		attributes []attribute
		referrers  []referrer
		triggers   []trigger
		current    bool
		queries    pgx.Batch
	)
	queries.Queue("SELECT $1::text::regclass = $2::oid", s.table.sql(), s.table.oid).QueryRow(func(r pgx.Row) error { return r.Scan(&current) })
	collect(&queries, attributesQuery, s.table, &attributes)
	collect(&queries, s.table.withTree()+referrersQuery, s.table, &referrers)
	collect(&queries, s.table.withTree()+triggersQuery, s.table, &triggers)
	collect(&queries, s.table.withTree()+indexesQuery, s.table, &t.indexes)
	collect(&queries, sequencesQuery, s.table, &t.sequences)
	if err := tx.conn.SendBatch(ctx, &queries).Close(); err != nil {
		return nil, classify(err)
	}
	if !current || !t.takeAttributes(attributes) {
		return nil, apply.Deny("the table was replaced or its columns changed since the run began; run again")
	}
	t.takeReferrers(referrers)
	t.rules.KeyIsUnique = !s.table.inherited && slices.ContainsFunc(t.indexes, t.provesKey)
	if s.table.inherited {
		// A row that was deleted and inserted again would leave its heir, and lose the columns that only that has.
		t.rules.Unpaired = append(t.rules.Unpaired, "tableoid")
	}
	if err := tx.takeSamples(ctx, t); err != nil {
		return nil, err
	}
	if err := tx.takeTriggers(ctx, t, triggers); err != nil {
		return nil, err
	}
	tx.tables[s.view] = t
	tx.prepared = append(tx.prepared, t)
	return t, nil
}

func collect[T any](queries *pgx.Batch, sql string, of *table, into *[]T) {
	queries.Queue(sql, of.oid).Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
		return err
	})
}

// takeAttributes reports whether the view's columns are still there, with the types that they had.
func (t *writeTable) takeAttributes(attributes []attribute) bool {
	t.modifiers = make([]int, len(t.columns))
	found := 0
	for _, a := range attributes {
		if i := t.position(a.Name); i >= 0 && t.columns[i].base.oid == a.Base {
			t.modifiers[i] = a.Modifier
			found++
		} else if !a.Generated && !t.view.Adds(a.Name) {
			t.rules.Unpaired = append(t.rules.Unpaired, a.Name)
		}
		if a.Always {
			t.rules.Fixed = append(t.rules.Fixed, a.Name)
		}
		if !a.NotNull {
			t.nullable = append(t.nullable, a.Name)
		}
	}
	return found == len(t.columns)
}

func (t *writeTable) takeReferrers(referrers []referrer) {
	for _, r := range referrers {
		ref := apply.Reference{
			Name: r.Name, Child: r.Child, Columns: r.Columns, ParentColumns: r.ParentColumns,
			OnDelete: r.OnDelete, OnUpdate: r.OnUpdate, Period: r.Period, Relation: r.Relation,
		}
		if r.ToPartition {
			ref.Watched = t.table.routedBy()
		}
		// A generated column that is not compared may change with any other.
		if r.OnUpdate && slices.ContainsFunc(t.table.columns, func(c *column) bool {
			return c.Generated && slices.Contains(r.ParentColumns, c.Name) && t.position(c.Name) < 0
		}) {
			ref.Watched = columnNames(t.columns)
		}
		t.rules.Referrers = append(t.rules.Referrers, ref)
	}
}

// routedBy names the columns that may decide which partition holds a row.
func (t *table) routedBy() []string {
	if slices.Contains(t.splitBy, 0) {
		return columnNames(t.columns)
	}
	names, _ := t.named(t.splitBy)
	for _, partition := range t.partitions {
		names = united(names, partition.routedBy())
	}
	return names
}

// position is a column's index in the view, or -1.
func (t *writeTable) position(name string) int {
	return slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == name })
}

func columnNames(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}
