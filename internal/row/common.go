package row

import "slices"

// Equal reports whether two types are the same at every depth.
func (t Type) Equal(other Type) bool {
	return t.Kind == other.Kind && slices.EqualFunc(t.Of, other.Of, Type.Equal)
}

// Related reports whether the values of two types have a meaning in common. Columns of unrelated types must not be
// paired: every value would differ, and a repair would write one type's spelling over the other's.
func Related(a, b Type) bool {
	_, related := commonType(a, b)
	return related
}

// Common returns the type by which two columns of related types compare, whichever side has which. A value that does
// not parse as that type is compared as its text, so it equals nothing that does.
func Common(a, b Type) Type {
	common, related := commonType(a, b)
	if !related {
		common = Type{Kind: Text}
	}
	common.Dynamic = a.Dynamic && b.Dynamic
	common.Lax = a.Lax && b.Lax
	switch {
	case a.Notation == Zerofill && b.keepsZeros(), b.Notation == Zerofill && a.keepsZeros():
		common.Notation = Zerofill
	case a.Notation == Legacy || b.Notation == Legacy:
		common.Notation = Legacy
	}
	return common
}

// WasComparedAsText reports whether the first release compared two types by their portable text, and rightly so where both
// spelt a value alike, though they now compare by meaning.
func WasComparedAsText(a, b Type) bool {
	was := func(a, b Type) bool {
		isPlain := b.Kind.IsNumeric() || b.Kind == Bool
		return a.Kind == JSON && isPlain || a.Kind == Bytes && (isPlain || b.Kind.IsMoment() || b.Kind == Time)
	}
	return (was(a, b) || was(b, a)) && !a.Notation.IsStrict() && !b.Notation.IsStrict() && Common(a, b).Kind != Text
}

// keepsZeros reports whether a column stores 00501 as it is. A dynamic one may make a number of it.
func (t Type) keepsZeros() bool {
	return t.Textual || t.Kind.IsText() && !t.Dynamic && !t.Notation.IsStrict()
}

func commonType(a, b Type) (Type, bool) {
	if !a.allows(b) || !b.allows(a) {
		return Type{}, false
	}
	if a.Dynamic && b.Dynamic {
		if common, ok := commonKinds(a, b); ok {
			return common, true
		}
		return Type{Kind: Text}, true // the values travel as they are stored
	}
	for _, relate := range []func(a, b Type) (Type, bool){commonKinds, inJSON, asStored} {
		if common, ok := relate(a.against(b), b.against(a)); ok {
			return common, true
		}
		if common, ok := relate(b.against(a), a.against(b)); ok {
			return common, true
		}
	}
	return Type{}, false
}

// against returns the type that a column takes beside another: text, for a binary one that may hold the other's values
// spelt out. A dynamic column of text may hold blobs, and reads its text as bytes itself.
func (t Type) against(other Type) Type {
	switch {
	case t.Kind != Bytes, other.Kind == Bytes, other.Kind == UUID, other.Notation == BitField:
		return t
	case t.Textual && (other.Kind != Text || !other.Dynamic), t.Dynamic && !other.Kind.IsText():
		return Type{Kind: Text}
	}
	return t
}

func commonKinds(a, b Type) (Type, bool) {
	if a.Kind != b.Kind {
		if common, ok := absorb(a, b); ok {
			return common, true
		}
		return absorb(b, a)
	}
	if len(a.Of) != len(b.Of) {
		return Type{}, false
	}
	common := Type{Kind: a.Kind}
	for i := range a.Of {
		inner, ok := commonKinds(a.Of[i], b.Of[i])
		if !ok || !a.Of[i].allows(b.Of[i]) || !b.Of[i].allows(a.Of[i]) {
			return Type{}, false
		}
		common.Of = append(common.Of, inner)
	}
	return common, true
}

// absorbs lists, for a kind, the other kinds whose portable text it reads without loss. Text is left out: all read it.
var absorbs = map[Kind][]Kind{
	Bool:      {Number, Float32, Float64},
	Number:    {Float32, Float64},
	Float32:   {Float64},
	Timestamp: {Date},
	Instant:   {Date, Timestamp},
	UUID:      {Bytes},
}

func absorb(rich, poor Type) (Type, bool) {
	common := Type{Kind: rich.Kind, Of: rich.Of}
	if poor.Kind != Text && (poor.Kind != Char || rich.Kind == Text) {
		return common, slices.Contains(absorbs[rich.Kind], poor.Kind)
	}
	if rich.Kind == Float32 || rich.Kind == Float64 {
		common.Kind = Number // text may hold more digits than a float, and they must not be rounded away
	}
	common.Padded = poor.Kind == Char
	common.Textual = rich.Kind == Bytes
	return common, true
}

// inJSON relates JSON to the types that it has values for: numbers, true and false, and arrays.
func inJSON(document, other Type) (Type, bool) {
	switch {
	case document.Kind != JSON:
		return Type{}, false
	case other.Kind == Array:
		return Type{Kind: JSON, Of: other.Of}, len(other.Of) == 1 && len(other.Of[0].Of) == 0
	}
	return Type{Kind: JSON}, other.Kind.IsNumeric() || other.Kind == Bool
}

// asStored relates a number to a moment, a time or a UUID where a SQLite column of the one may well hold the other.
func asStored(number, other Type) (Type, bool) {
	temporal := other.Kind.IsMoment() || other.Kind == Time
	switch {
	case number.Notation == Untyped:
		return Type{Kind: Text}, temporal || other.Kind == UUID
	case number.Kind.IsNumeric():
		return Type{Kind: Text}, temporal && other.Dynamic
	}
	return Type{}, false
}
