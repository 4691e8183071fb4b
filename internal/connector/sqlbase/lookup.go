package sqlbase

import (
	"context"
	"database/sql/driver"
	"maps"
	"slices"
	"strconv"
	"time"

	"sverka/internal/row"
)

// lookup is a query that is run for the rows in which some columns hold given values.
type lookup struct {
	head      clause // up to the WHERE
	by        fields
	condition clause // a further one, or empty
	tail      clause
}

// each runs the lookup for all probes, a few at a time. It tells visit which statement found the row, as two
// statements may find the same one under a collation that takes their probes for equal.
func (r *reader) each(ctx context.Context, l lookup, probes [][]driver.Value, visit func(statement int, stored []driver.Value) error) error {
	one := "(" + l.by.join(" AND ", func(f *field) string {
		return f.quoted + r.dialect.Is + f.Operand.Of(placeholder)
	}) + ")"
	spell := func(match string) string { return concat(l.head, where(plain(match), l.condition), l.tail).sql }
	single := spell(one)
	statement := 0
	for chunk := range slices.Chunk(probes, r.dialect.RowsPerStatement) {
		query := single
		args := slices.Concat(chunk...)
		switch {
		case len(chunk) == 1:
		case len(l.by) == 1 && !slices.Contains(args, nil):
			query = spell(l.by[0].quoted + " IN (" + repeat(l.by[0].Operand.Of(placeholder), ", ", len(chunk)) + ")")
		default:
			query = spell(repeat(one, " OR ", len(chunk)))
		}
		statement++
		args = slices.Concat(l.head.args, args, l.condition.args, l.tail.args)
		err := r.session.Query(ctx, query, args, func(stored []driver.Value) error { return visit(statement, stored) })
		if err != nil {
			return err
		}
	}
	return nil
}

// byKey gives, each once, exactly the rows whose keys mean the same as these. The lookup is by the view's key,
// and selects the view's columns first.
func (r *reader) byKey(ctx context.Context, p *selection, l lookup, keys [][]row.Value, visit func([]driver.Value) error) error {
	odd, err := r.oddKeys(ctx, p)
	if err != nil {
		return err
	}
	foundBy := make(map[string]int, len(keys)) // for each uid wanted, the statement that first gave it
	probes := make([][]driver.Value, 0, len(keys))
	mustScan := false
	for _, key := range keys {
		uid := p.view.KeyUID(key)
		if _, repeated := foundBy[uid]; repeated {
			continue
		}
		foundBy[uid] = 0
		if probe, ok := p.key.probe(key); ok {
			probes = append(probes, probe)
		} else if !p.hasSpellings() {
			mustScan = true // a column may hold what could not be written to it now, such as an ENUM's error value
		}
		probes = slices.AppendSeq(probes, maps.Values(odd.byUID[uid]))
	}
	spellingBy := map[string]int{}
	ifWanted := func(statement int, stored []driver.Value) error {
		key := pick(stored, p.view.Key)
		id := p.view.KeyUID(p.key.values(key))
		seen := foundBy
		if _, wanted := foundBy[id]; !wanted {
			return nil
		}
		if len(odd.byUID[id]) > 0 {
			id = fingerprint(key)
			seen = spellingBy
		}
		if first := seen[id]; first != 0 && first != statement {
			return nil
		}
		seen[id] = statement
		return visit(stored)
	}
	// Without an index each statement would be a scan of its own.
	mustScan = mustScan || p.table.Scanned || len(probes) > r.dialect.RowsPerStatement && !p.table.View && !p.keyIsIndexed()
	if mustScan || slices.ContainsFunc(p.key, func(f *field) bool { return f.Incomparable }) {
		return r.query(ctx, concat(l.head, where(l.condition), l.tail), func(stored []driver.Value) error { return ifWanted(1, stored) })
	}
	return r.each(ctx, l, probes, ifWanted)
}

// oddKeys are the stored keys of a table that are not in their usual spelling, such as a UUID in capitals or a date
// with a T. An index cannot find them by their meaning, so one scan collects them.
type oddKeys struct {
	byUID map[string]map[string][]driver.Value // then by fingerprint

	// trusted is until when a writer's later transactions may use them, though others may have written meanwhile.
	trusted time.Time
}

type oddKeyCache map[string]*oddKeys

// A writer scans a table again for every batch, unless it has more than largeTable rows. Then scanning takes at most
// one part in restAfterScan of its time, so that filling the table does not take quadratic time.
const (
	largeTable    = 50_000
	restAfterScan = 20
)

func (c oddKeyCache) dropStale() {
	maps.DeleteFunc(c, func(_ string, odd *oddKeys) bool { return time.Now().After(odd.trusted) })
}

// keyIsIndexed reports whether some index has a column of the key.
func (p *selection) keyIsIndexed() bool {
	return slices.ContainsFunc(p.table.Indexes, func(index Index) bool {
		return slices.ContainsFunc(index.Parts, func(part IndexPart) bool { return p.key.index(part.Column) >= 0 })
	})
}

func (p *selection) hasSpellings() bool {
	return slices.ContainsFunc(p.key, func(f *field) bool { return f.Spellings })
}

// keyID names a view's key in an oddKeyCache.
func (p *selection) keyID() string {
	return p.quoted + p.key.join("", func(f *field) string { return f.quoted + string(f.as.Kind) + strconv.FormatBool(f.as.Dynamic) })
}

func (r *reader) oddKeys(ctx context.Context, p *selection) (*oddKeys, error) {
	if !p.hasSpellings() {
		return &oddKeys{}, nil
	}
	id := p.keyID()
	if odd := r.odd[id]; odd != nil {
		return odd, nil
	}
	odd := &oddKeys{byUID: map[string]map[string][]driver.Value{}}
	start := time.Now()
	rows := 0
	err := r.session.Query(ctx, "SELECT "+p.key.selected("")+" FROM "+p.from, nil, func(key []driver.Value) error {
		odd.note(p, key)
		rows++
		return nil
	})
	if err != nil {
		return nil, err
	}
	if rows > largeTable {
		odd.trusted = time.Now().Add(restAfterScan * time.Since(start))
	}
	r.odd[id] = odd
	return odd, nil
}

// note remembers a stored key, if it is odd.
func (o *oddKeys) note(p *selection, key []driver.Value) {
	if !p.isOdd(key) {
		return
	}
	uid := p.view.KeyUID(p.key.values(key))
	if o.byUID[uid] == nil {
		o.byUID[uid] = map[string][]driver.Value{}
	}
	o.byUID[uid][fingerprint(key)] = keep(key)
}

func (p *selection) isOdd(key []driver.Value) bool {
	usual, ok := p.key.probe(p.key.values(key))
	return !ok || !slices.EqualFunc(usual, key, sameStored)
}

func sameStored(a, b driver.Value) bool {
	first, aIsBytes := a.([]byte)
	second, bIsBytes := b.([]byte)
	if aIsBytes || bIsBytes {
		return aIsBytes && bIsBytes && slices.Equal(first, second)
	}
	return a == b
}
