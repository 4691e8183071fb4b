package row

import "slices"

// Equal reports whether two types are the same at every depth.
func (t Type) Equal(other Type) bool {
	return t.Kind == other.Kind && slices.EqualFunc(t.Of, other.Of, Type.Equal)
}

// Common is the type by which two paired columns compare, whichever side has which. A value that does not parse as
// that type is compared as its text, so it equals nothing that does. Kinds with no meaning in common compare as text.
func Common(a, b Type) Type {
	common := commonKinds(a.against(b), b.against(a))
	common.Dynamic = a.Dynamic && b.Dynamic
	return common
}

// against is the type that a column takes beside another. A dynamic one may hold blobs, and reads its text as bytes itself.
func (t Type) against(other Type) Type {
	if t.Textual && !other.Dynamic && (other.Kind == Text || other.Kind == Char || other.Kind == JSON) {
		return Type{Kind: Text}
	}
	return t
}

func commonKinds(a, b Type) Type {
	if a.Kind != b.Kind {
		if common, ok := absorb(a, b); ok {
			return common
		}
		if common, ok := absorb(b, a); ok {
			return common
		}
		return Type{Kind: Text}
	}
	if len(a.Of) != len(b.Of) {
		return Type{Kind: Text}
	}
	common := Type{Kind: a.Kind}
	for i := range a.Of {
		common.Of = append(common.Of, Common(a.Of[i], b.Of[i]))
	}
	return common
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
	if poor.Kind != Text && (poor.Kind != Char || rich.Kind == Text) {
		return rich, slices.Contains(absorbs[rich.Kind], poor.Kind)
	}
	if rich.Kind == Float32 || rich.Kind == Float64 {
		rich.Kind = Number // text may hold more digits than a float, and they must not be rounded away
	}
	rich.Padded = poor.Kind == Char
	return rich, true
}
