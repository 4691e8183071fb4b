package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

const (
	millisecondsPerDay = 24 * 60 * 60 * 1000
	julianEpoch        = 210_866_760_000_000 // 1970 in milliseconds since the first Julian day
	firstSecond        = -62_135_596_800     // of the year 1
	lastSecond         = 253_402_300_799     // of the year 9999
	firstJulianDay     = 1_721_425.5
	lastJulianDay      = 5_373_484.5
)

// sample returns a value that shows how the application spells a kind that SQLite lacks, or nil. A column that refers to
// another must spell as that does. For a column with no values, it makes one up if the declared type tells.
func (e *engine) sample(ctx context.Context, s *sqlbase.Session, table *sqlbase.Table, column *sqlbase.Column, as row.Type) (driver.Value, error) {
	if !needsSample(column.Type.Kind, as) {
		return nil, nil //nolint:nilnil // nil is a driver's value
	}
	tables, err := e.Tables(ctx, s, "")
	if err != nil {
		return nil, err
	}
	table, column = origin(tables, table, column)
	like := declaredSample(column, as.Kind)
	query := fmt.Sprintf("SELECT +%[1]s FROM %[2]s WHERE +%[1]s <> '' COLLATE BINARY LIMIT 1", dialect.Quote(column.Name), dialect.From(table.Name, table.Query))
	err = s.Query(ctx, query, nil, func(values []driver.Value) error {
		like = values[0]
		return nil
	})
	return like, err
}

// needsSample reports whether a column of one kind may store values that are compared as another in several ways.
func needsSample(own row.Kind, as row.Type) bool {
	switch as.Kind {
	case row.Bytes, row.Text:
		return own != as.Kind || as.Textual
	case row.JSON:
		return own == row.Bytes
	default:
		return as.Kind.HasSpellings()
	}
}

// origin follows foreign keys from a column to the one that they all lead to. A circle of them is left after a round.
func origin(tables []*sqlbase.Table, table *sqlbase.Table, column *sqlbase.Column) (*sqlbase.Table, *sqlbase.Column) {
	for range tables {
		i := slices.IndexFunc(table.ForeignKeys, func(fk sqlbase.ForeignKey) bool { return slices.Contains(fk.Columns, column.Name) })
		if i < 0 {
			break
		}
		fk := table.ForeignKeys[i]
		at := slices.IndexFunc(tables, func(t *sqlbase.Table) bool { return t.Name == fk.Parent })
		if at < 0 {
			break
		}
		referred := tables[at].Column(fk.ParentColumns[slices.Index(fk.Columns, column.Name)])
		if referred == nil {
			break
		}
		table = tables[at]
		column = referred
	}
	return table, column
}

// declaredSample makes up a sample from a type such as CHAR(32), or BLOB for a UUID. It returns nil for most.
func declaredSample(column *sqlbase.Column, as row.Kind) driver.Value {
	if column.Type.Kind == row.Bytes && as == row.UUID {
		return make([]byte, 16)
	}
	var limit int
	_, size, _ := strings.Cut(column.Native, "(")
	_, _ = fmt.Sscanf(size, "%d", &limit) // with no length, there is no limit
	if like := row.SampleFor(as, limit); like != "" && column.Details == textAffinity {
		return like
	}
	return nil
}

// numberedMoment reads a number as SQLite's date functions do with 'auto': as a Julian day if it is in their range,
// else as seconds since 1970. It returns false where that would round, or give a date a time of day.
func numberedMoment(v driver.Value, as row.Kind) (moment time.Time, ok bool) {
	n, isReal := v.(float64)
	if whole, isInteger := v.(int64); isInteger {
		n = float64(whole)
	} else if !isReal {
		return moment, false
	}
	switch {
	case firstJulianDay <= n && n < lastJulianDay:
		moment = time.UnixMilli(int64(math.Round(n*millisecondsPerDay)) - julianEpoch)
		ok = julianDay(moment) == n
	case firstSecond <= n && n <= lastSecond:
		moment = time.UnixMicro(int64(math.Round(n * 1e6)))
		ok = unixSeconds(moment) == n
	}
	return moment.UTC(), ok && (as != row.Date || moment.UnixMicro()%(millisecondsPerDay*1000) == 0)
}

func julianDay(moment time.Time) float64 {
	return float64(moment.UnixMilli()+julianEpoch) / millisecondsPerDay
}

func unixSeconds(moment time.Time) float64 { return float64(moment.UnixMicro()) / 1e6 }

// momentLike spells a moment, in UTC, as a sample is spelt. If that would change it, it is spelt as SQLite's own are.
func momentLike(sample driver.Value, as row.Kind, text string) driver.Value {
	plain := sqlbase.Canonical(row.Timestamp, text)
	moment, err := time.Parse(time.DateTime, plain)
	if err != nil || !strings.HasPrefix(plain, moment.Format(time.DateTime)) { // Parse also takes an hour of one digit
		return text
	}
	if like, ok := numberedMoment(sample, row.Timestamp); ok {
		n := unixSeconds(moment)
		if sample == driver.Value(julianDay(like)) {
			n = julianDay(moment)
		}
		if back, ok := numberedMoment(n, as); ok && back.Equal(moment) {
			if _, isInteger := sample.(int64); isInteger && n == math.Trunc(n) {
				return int64(n)
			}
			return n
		}
	}
	like, _ := sample.(string)
	return row.MomentLike(like, as, text)
}

// uuidLike spells a UUID as a sample is spelt: as 16 bytes, without hyphens, in capitals.
func uuidLike(sample driver.Value, text string) driver.Value {
	data, ok := sqlbase.ParseUUID(text)
	if blob, _ := sample.([]byte); ok && len(blob) == len(data) {
		return data
	}
	return row.Respell(row.Type{Kind: row.UUID}, sqlbase.Spell(sample), text)
}

// chronological orders all spellings of a moment, to the millisecond. It is NULL for what is no moment.
const chronological sqlbase.Template = "julianday($, 'auto')"

func (*engine) Cursor(column *sqlbase.Column, _ *sqlbase.Codec) sqlbase.Cursor {
	if kind := column.Type.Kind; kind == row.Number || kind == row.Float64 {
		return sqlbase.Cursor{}
	}
	return sqlbase.Cursor{Order: chronological, Bound: chronological, Earlier: func(by time.Duration) sqlbase.Template {
		return sqlbase.Template(fmt.Sprintf("julianday($, 'auto', '-%.3f seconds')", by.Seconds()))
	}}
}
