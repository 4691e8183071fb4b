package rules

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"sverka/internal/row"
)

// Column is one side's column under its rules. It is safe for concurrent use.
//
// It turns a field into its normal form, which is the same on both sides for values that the rules call equal. Only a
// tolerance has no normal form: Equal judges that, and a grid (grid.go) spares it most of the work.
type Column struct {
	// ReadAs is the type by which this side's connector reads and writes the column.
	ReadAs row.Type

	shared   *shared
	other    *Column
	declared Declared
	isSource bool

	converts     bool // ReadAs is not the type that both compare by
	counts       bool // it holds times as numbers
	isWallClock  bool
	isMark       bool // see NewMark
	nulls        map[string]bool
	translations map[string]translation // by cleaned field; on the source only
}

// shared is what both sides' columns have in common.
type shared struct {
	binding binding

	compareAs  row.Type
	cleaning   cleaning
	nullValues []string
	hasUnit    bool
	unitDigits int32
	zone       *time.Location

	tolerance decimal.Decimal // of a time, in seconds
	ratio     decimal.Decimal
	grids     []grid
}

// translation is what a value of the source stands for, as the target holds it and in normal form.
type translation struct {
	value row.Value
	field []byte
}

// Scratch is the memory that normalizing needs. The zero value is ready; one that is used again soon stops allocating.
type Scratch struct {
	text      []byte
	read      row.Builder
	cleaned   row.Builder
	converted row.Builder
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// Normalizes reports whether some values have a normal form other than their own. A nil Column has no rules.
func (c *Column) Normalizes() bool {
	if c == nil {
		return false
	}
	s := c.shared
	return c.isMark || c.converts || len(s.nullValues) > 0 || len(c.translations) > 0 || s.cleaning.any() || s.hasUnit || s.zone != nil
}

// Tolerates reports whether the column has a tolerance. A nil Column has no rules.
func (c *Column) Tolerates() bool { return c != nil && len(c.shared.grids) > 0 }

// CompareAs is the type of the normal form.
func (c *Column) CompareAs() row.Type { return c.shared.compareAs }

// Field returns the normal form of a value of this side.
func (c *Column) Field(v row.Value) []byte {
	var b row.Builder
	c.AddValue(&b, v)
	return b.Bytes()
}

// AddValue adds the normal form of a value of this side.
func (c *Column) AddValue(b *row.Builder, v row.Value) {
	s := scratches.Get().(*Scratch)
	defer scratches.Put(s)
	s.read.Reset()
	s.read.Value(c.ReadAs, v)
	c.Add(b, s.read.Bytes(), s)
}

// Add adds the normal form of a field that was read as c.ReadAs.
func (c *Column) Add(b *row.Builder, field []byte, s *Scratch) {
	if c.isMark {
		b.Bool(isSet(field))
		return
	}
	field = c.clean(field, s)
	if t, found := c.translations[string(field)]; found {
		b.AddField(t.field)
		return
	}
	if c.nulls[string(field)] {
		b.Null()
		return
	}
	field = c.convert(field, s)
	seconds, nanos, isMoment := row.FieldMoment(field)
	if !isMoment || c.shared.zone == nil {
		b.AddField(field)
		return
	}
	if !c.isWallClock {
		seconds = wallClock(c.shared.zone, seconds) // so that both readings of an hour that comes twice are equal
	}
	b.Moment(c.shared.compareAs.Kind, instant(c.shared.zone, seconds), nanos)
}

// clean applies the rules of text to a field that is text. What is left may spell a value of the column's type.
func (c *Column) clean(field []byte, s *Scratch) []byte {
	cleaning := c.shared.cleaning
	text, isText := row.FieldText(field)
	if !isText || !cleaning.any() {
		return field
	}
	s.text = cleaning.appendStripped(s.text[:0], text)
	if len(s.text) < len(text) {
		field = rebuild(&s.cleaned, c.ReadAs, s.text)
	}
	if c.converts && !c.shared.compareAs.Kind.IsText() && row.Spells(c.shared.compareAs, string(s.text)) {
		return field // its case may matter to convert
	}
	text, isText = row.FieldText(field)
	if !isText || !cleaning.foldCase {
		return field
	}
	s.text = appendFolded(s.text[:0], text)
	return rebuild(&s.cleaned, row.Type{Kind: row.Text}, s.text)
}

func rebuild(b *row.Builder, as row.Type, text []byte) []byte {
	b.Reset()
	b.Portable(as, text)
	return b.Bytes()
}

// convert gives a field the type that both sides compare by.
func (c *Column) convert(field []byte, s *Scratch) []byte {
	if row.FieldIsNull(field) {
		return field
	}
	if c.shared.hasUnit {
		if seconds, nanos, ok := c.shared.sinceEpoch(field, s); ok {
			s.converted.Reset()
			s.converted.Moment(c.shared.compareAs.Kind, seconds, nanos)
			return s.converted.Bytes()
		}
	}
	if !c.converts {
		return field
	}
	s.text = row.AppendFieldText(s.text[:0], field)
	return rebuild(&s.converted, c.shared.compareAs, s.text)
}

// cleanedField returns a value of this side as Add sees it when it looks for translations and NULLs.
func (c *Column) cleanedField(v row.Value) []byte {
	var b row.Builder
	b.Value(c.ReadAs, v)
	return c.clean(b.Bytes(), new(Scratch))
}

func (c *Column) setNulls(values []string) {
	c.shared.nullValues = values
	c.nulls = map[string]bool{}
	for _, text := range values {
		c.nulls[string(c.cleanedField(row.Value{Text: text}))] = true
	}
}

// Equal reports whether two fields in normal form count as equal.
func (c *Column) Equal(a, b []byte) bool {
	return bytes.Equal(a, b) || c.Tolerates() && c.shared.near(a, b)
}

// InTargetForm returns what the target should hold for a value of the source. c is the source's column.
func (c *Column) InTargetForm(v row.Value) row.Value {
	target := c.other
	if t, found := c.translations[string(c.cleanedField(v))]; found && !t.value.Null {
		return t.value
	}
	field := c.Field(v)
	if row.FieldIsNull(field) {
		return target.null()
	}
	seconds, nanos, isMoment := row.FieldMoment(field)
	if isMoment && (c.shared.hasUnit || c.shared.zone != nil) {
		return target.spellMoment(seconds, nanos)
	}
	isText := c.declared.Type.Kind.IsText() || c.ReadAs.Kind.IsText()
	if isText && c.shared.cleaning.any() {
		return row.Value{Text: string(c.shared.cleaning.appendStripped(nil, []byte(v.Text)))}
	}
	return v
}

// null returns what stands for NULL in the column: NULL itself, unless the column refuses that.
// A zero date is the last choice, since few databases take one.
func (c *Column) null() row.Value {
	chosen := row.Value{Null: true}
	if !c.declared.NotNull {
		return chosen
	}
	for _, text := range c.shared.nullValues {
		if !holds(c.declared.Type, text) {
			continue
		}
		isZeroDate := c.declared.Type.Kind.IsMoment() && strings.HasPrefix(text, "0000-00-00")
		if !isZeroDate {
			return row.Value{Text: text}
		}
		if chosen.Null {
			chosen = row.Value{Text: text}
		}
	}
	return chosen
}
