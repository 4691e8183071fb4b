package apply

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// maxRefused bounds the refused inserts that are remembered for one table. Past it, none of its rows is deleted.
const maxRefused = 2000

// RefusedInserts is a writer's memory of the rows that it could not insert. An extra row may be the copy that an
// earlier loader made of one of them by rounding or cutting its key, and so all that the target has of it.
// The zero value is ready for use.
type RefusedInserts struct {
	byView map[*connector.View]*refusedRows
}

type refusedRows struct {
	byUID    map[string][]measure
	overflow bool
}

// note remembers a change that was refused, and forgets one that was not.
func (r *RefusedInserts) note(c *connector.Change, refused bool) {
	rows := r.byView[c.View]
	switch {
	case c.Mode == connector.Delete || len(c.Values) != len(c.View.Columns):
	case !refused && rows != nil:
		delete(rows.byUID, c.UID)
	case !refused || c.IfMatch != "" && c.IfMatch != connector.Absent:
	case rows == nil:
		if r.byView == nil {
			r.byView = map[*connector.View]*refusedRows{}
		}
		r.byView[c.View] = &refusedRows{byUID: map[string][]measure{c.UID: measures(c.View, c.Values)}}
	case len(rows.byUID) < maxRefused:
		rows.byUID[c.UID] = measures(c.View, c.Values)
	default:
		rows.overflow = true
	}
}

// noteRefusedInserts brings the writer's memory up to date with the batch.
func (b *batch) noteRefusedInserts() {
	refused := map[int]bool{}
	for _, it := range b.items {
		if it.failure != nil && it.old.Values == nil && !it.fits {
			refused[it.change] = true
		}
	}
	for i := range b.changes {
		b.refused.note(&b.changes[i], refused[i])
	}
}

// findFitting marks the inserts that were refused only for the sake of another row, and whose values the columns would
// have kept. The row in their way is then no rounded copy, and deleting it may be just what they need.
func (b *batch) findFitting(ctx context.Context, t *table) error {
	hindered := slices.DeleteFunc(slices.Clone(t.items), func(it *item) bool {
		return it.op != Insert || it.fits || it.failure == nil || it.failure.Reason == connector.Refused
	})
	return b.queryItems(ctx, hindered, "", func(run []*item) error {
		coerced, err := b.coerce(ctx, t, run)
		if err != nil {
			return err
		}
		for _, it := range run {
			it.fits = identity(t.view, coerced[it]) == it.identity
		}
		return nil
	})
}

// keepRoundedCopies refuses the deletes of rows that may stand for a refused insert, of this batch or an earlier one.
// It returns errNextPass if there are any, since they have been written already.
func (b *batch) keepRoundedCopies(ctx context.Context) error {
	for _, t := range b.tables {
		if err := b.findFitting(ctx, t); err != nil {
			return err
		}
	}
	b.noteRefusedInserts()
	var err error
	for _, t := range b.tables {
		deletes := pick(t.items, func(it *item) bool { return it.op == Delete })
		rows := b.refused.byView[t.view]
		if rows == nil || len(deletes) == 0 {
			continue
		}
		uids := slices.Sorted(maps.Keys(rows.byUID))
		originals := make([][]measure, len(uids))
		for i, uid := range uids {
			originals[i] = rows.byUID[uid]
		}
		for _, it := range deletes {
			stored := measures(t.view, it.old.Values)
			at := slices.IndexFunc(originals, func(original []measure) bool { return slices.EqualFunc(stored, original, measure.mayStandFor) })
			switch {
			case at >= 0:
				b.fail(it, connector.Refused, fmt.Sprintf("it may be the target's rounded or cut copy of %.80q, whose insert was refused; it was kept", uids[at]))
			case rows.overflow:
				b.fail(it, connector.Refused, fmt.Sprintf("over %d inserts into this table were refused, and it may be the rounded copy of one; it was kept", maxRefused))
			default:
				continue
			}
			err = errNextPass
		}
	}
	return err
}

// measure is a canonical value, with the precision that it shows if it is a number or a time.
type measure struct {
	value row.Value
	text  bool

	amount float64 // a time is in seconds
	unit   float64 // of its last digit; 0 for what is no amount
	noise  float64 // how far the column's floating point may have moved it
}

// measures describes what identifies a row: its key, or else all of it.
func measures(view *connector.View, values []row.Value) []measure {
	var all []measure
	for i := range view.Columns {
		if len(view.Key) == 0 || slices.Contains(view.Key, i) {
			all = append(all, measureOf(&view.Columns[i], values[i]))
		}
	}
	return all
}

func measureOf(column *connector.ViewColumn, value row.Value) measure {
	m := measure{value: row.Canonical(column.As, value)}
	switch kind := column.As.Kind; {
	case kind == row.Number || kind == row.Float32 || kind == row.Float64:
		amount, err := strconv.ParseFloat(m.value.Text, 64)
		if err != nil {
			break
		}
		m.amount = amount
		m.unit = lastDigit(strconv.FormatFloat(amount, 'f', -1, 64))
		m.noise = math.Abs(amount) * relativeNoise[column.Type.Kind]
	case kind.IsMoment() || kind == row.Time:
		text := strings.TrimSuffix(m.value.Text, "+00")
		for _, layout := range []string{time.DateTime, time.DateOnly, time.TimeOnly} {
			if moment, err := time.Parse(layout, text); err == nil {
				m.amount = float64(moment.UnixMicro()) / 1e6
				m.unit = lastDigit(text)
			}
		}
		if column.Type.Kind == row.Date && m.unit > 0 && math.Mod(m.amount, secondsADay) == 0 {
			m.unit = secondsADay
		}
	default:
		m.text = kind == row.Text || kind == row.Char || kind == row.Bytes
	}
	return m
}

// relativeNoise bounds the error of storing a number in each kind of floating point.
var relativeNoise = map[row.Kind]float64{row.Float32: 1e-6, row.Float64: 1e-14}

const secondsADay = 24 * 60 * 60

func lastDigit(text string) float64 {
	_, fraction, _ := strings.Cut(text, ".")
	return math.Pow10(-len(fraction))
}

// mayStandFor reports whether a loader could have stored m for the original, in a column that cannot hold that.
func (m measure) mayStandFor(original measure) bool {
	switch distance := math.Abs(m.amount - original.amount); {
	case m.value == original.value, m.value.Null, original.value.Null:
		return true
	case m.unit > 0 && original.unit > 0:
		return original.unit < m.unit && distance < m.unit || m.noise > 0 && distance <= m.noise
	default:
		return m.text && isCutOf(m.value.Text, original.value.Text)
	}
}

// isCutOf reports whether stored begins the original, where ? stands for a letter that its character set lacks.
func isCutOf(stored, original string) bool {
	if !strings.Contains(stored, "?") {
		return strings.HasPrefix(original, stored)
	}
	cut := []rune(stored)
	whole := []rune(original)
	return len(cut) <= len(whole) && slices.EqualFunc(cut, whole[:len(cut)], func(a, b rune) bool { return a == b || a == '?' })
}
