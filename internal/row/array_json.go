package row

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// nonFinite are the numbers that JSON can only hold as strings.
var nonFinite = []string{"NaN", "Infinity", "-Infinity"}

// ArrayAsJSON respells PostgreSQL's literal of an array, whose elements are of the given type, as a JSON array.
// The lower bounds, which JSON lacks, are left out. It returns false for any other text.
func ArrayAsJSON(of Type, literal string) (string, bool) {
	w := containerWriter{rest: literal}
	if !w.bounds() {
		return "", false
	}
	w.out = nil
	ok := w.jsonArray(of, 1) && w.rest == ""
	return string(w.out), ok
}

func (w *containerWriter) jsonArray(of Type, dimension int) bool {
	start := len(w.out)
	ok := dimension <= maxDimensions && w.pass("{") && w.list(func() bool {
		if strings.HasPrefix(w.rest, "{") {
			return w.jsonArray(of, dimension+1)
		}
		if w.skipNull() {
			w.out = append(w.out, "null"...)
			return true
		}
		text, ok := w.read(",}")
		return ok && w.jsonElement(of, text)
	})
	if ok {
		w.out[start] = '['
		w.out[len(w.out)-1] = ']'
	}
	return ok
}

func (w *containerWriter) jsonElement(of Type, text string) bool {
	bare := Spells(of, text) && (of.Kind == JSON || of.Kind == Bool || of.Kind.IsNumeric())
	if bare && of.Kind == Bool {
		text = Canonical(of, Value{Text: text}).Text
	}
	if bare {
		w.out = append(w.out, text...)
		return true
	}
	var err error
	w.out, err = jsontext.AppendQuote(w.out, text)
	return err == nil
}

// ArrayFromJSON reverses ArrayAsJSON. It returns false unless the text is a JSON array whose elements are of the right
// sort: the number 1 is no element of an array of text, nor the string "1" of an array of numbers.
func ArrayFromJSON(of Type, text string) (string, bool) {
	if !strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "[") || !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
		return "", false
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	literal, ok := appendArray(nil, of, decoder)
	return string(literal), ok
}

// appendArray reads one array from a decoder of valid JSON.
func appendArray(dst []byte, of Type, decoder *jsontext.Decoder) ([]byte, bool) {
	if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() > maxDimensions {
		return nil, false
	}
	dst = append(dst, '{')
	for n := 0; decoder.PeekKind() != ']'; n++ {
		if n > 0 {
			dst = append(dst, ',')
		}
		appendNext := appendJSONElement
		if decoder.PeekKind() == '[' && of.Kind != JSON {
			appendNext = appendArray
		}
		var ok bool
		dst, ok = appendNext(dst, of, decoder)
		if !ok {
			return nil, false
		}
	}
	_, err := decoder.ReadToken()
	return append(dst, '}'), err == nil
}

func appendJSONElement(dst []byte, of Type, decoder *jsontext.Decoder) ([]byte, bool) {
	value, err := decoder.ReadValue()
	if err != nil {
		return nil, false
	}
	switch sort := value.Kind(); {
	case sort == 'n':
		return append(dst, "NULL"...), true
	case of.Kind == JSON, sort == '0' && of.Kind.IsNumeric(), (sort == 't' || sort == 'f') && of.Kind == Bool:
		return AppendElement(dst, string(value)), true
	case sort != '"' || of.Kind == Bool:
		return nil, false
	}
	text, err := jsontext.AppendUnquote(nil, value)
	fits := !of.Kind.IsNumeric() || slices.Contains(nonFinite, string(text))
	return AppendElement(dst, string(text)), err == nil && fits
}

// parseJSONArray adds JSON that is compared with an array. Each element compares by its own kind.
func (b *Builder) parseJSONArray(of Type, text string) bool {
	if literal, ok := ArrayFromJSON(of, text); ok {
		canonical := Canonical(Type{Kind: Array, Of: []Type{of}}, Value{Text: literal})
		if respelt, ok := ArrayAsJSON(of, canonical.Text); ok {
			text = respelt
		}
	}
	return b.parseJSON(text)
}
