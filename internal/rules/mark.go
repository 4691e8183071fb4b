package rules

import (
	"time"

	"sverka/internal/row"
)

// NewMark returns the column that marks a target's rows as deleted, or nil if a column of this type cannot.
// Its normal form is whether it is set.
func NewMark(declared Declared) *Column {
	kind := declared.Type.Kind
	if declared.Type.Notation == row.OneBit {
		kind = row.Bool
	}
	if kind != row.Bool && !kind.IsNumeric() && !kind.IsMoment() && !kind.IsText() {
		return nil
	}
	return &Column{ReadAs: row.Type{Kind: kind}, declared: declared, isMark: true, shared: &shared{compareAs: row.Type{Kind: row.Bool}}}
}

// IsMark reports whether NewMark made the column. A nil Column has no rules.
func (c *Column) IsMark() bool { return c != nil && c.isMark }

// isSet reports whether a field is true, a number but zero, or a time; or text that spells one of those.
func isSet(field []byte) bool {
	text, isText := row.FieldText(field)
	if !isText {
		return isTrueOrTime(field)
	}
	var b row.Builder
	return isTrueOrTime(rebuild(&b, row.Type{Kind: row.Bool}, text)) || isTrueOrTime(rebuild(&b, row.Type{Kind: row.Instant}, text))
}

func isTrueOrTime(field []byte) bool {
	if row.FieldIsNumber(field) {
		mantissa, _, isShort := row.FieldDecimal(field)
		return mantissa != 0 || !isShort
	}
	_, _, isMoment := row.FieldMoment(field)
	return isMoment || row.FieldIsTrue(field)
}

// IsSet reports whether a field of a mark says that its row is deleted.
func (c *Column) IsSet(field []byte) bool { return isSet(field) }

// Set returns the value of a mark for a row that is deleted now, and that held old.
func (c *Column) Set(old row.Value, now time.Time) row.Value {
	kind := c.ReadAs.Kind
	switch {
	case c.holdsBools(old):
		return c.boolLike(old, "true")
	case kind.IsNumeric():
		return row.Value{Text: "1"}
	case kind == row.Date:
		return row.Value{Text: now.UTC().Format(time.DateOnly)}
	case kind == row.Instant:
		return row.Value{Text: now.UTC().Format(time.DateTime) + "+00"}
	}
	return row.Value{Text: now.UTC().Format(time.DateTime)}
}

// Cleared returns the value of a mark for a row that is there, and that held old.
func (c *Column) Cleared(old row.Value) row.Value {
	switch {
	case c.holdsBools(old):
		return c.boolLike(old, "false")
	case c.ReadAs.Kind.IsNumeric():
		return row.Value{Text: "0"}
	}
	return row.Value{Null: !c.declared.NotNull || !c.ReadAs.Kind.IsText()}
}

func (c *Column) holdsBools(old row.Value) bool {
	return c.ReadAs.Kind == row.Bool || c.ReadAs.Kind.IsText() && !old.Null && row.Spells(row.Type{Kind: row.Bool}, old.Text)
}

func (c *Column) boolLike(old row.Value, text string) row.Value {
	if c.ReadAs.Kind.IsText() {
		text = row.Respell(row.Type{Kind: row.Bool}, old.Text, text)
	}
	return row.Value{Text: text}
}
