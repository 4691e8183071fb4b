package row

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxJSONDepth bounds the stack. A document nested deeper is compared as text.
const maxJSONDepth = 10_000

// jsonWriter rewrites JSON with no spaces, keys in order, and one spelling for each string and number.
// A library will not do: they round numbers, or turn different invalid strings into one.
type jsonWriter struct {
	rest    string
	out     []byte
	members []jsonMember // of the objects that are open, outermost first
	moved   []byte
}

// jsonMember is where one "key":value lies in the output.
type jsonMember struct{ start, colon, end int }

func (b *Builder) parseJSON(text string) bool {
	w := &b.json
	w.rest = text
	w.out = w.out[:0]
	w.members = w.members[:0]
	ok := w.value(0) && w.peek() == 0 && w.rest == ""
	w.rest = ""
	if ok {
		b.Text(w.out)
	}
	return ok
}

// peek skips spaces and answers the next byte, or 0 at the end.
func (w *jsonWriter) peek() byte {
	for ; w.rest != ""; w.rest = w.rest[1:] {
		if c := w.rest[0]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// pass copies c, if it comes next.
func (w *jsonWriter) pass(c byte) bool {
	if w.peek() != c {
		return false
	}
	w.out = append(w.out, c)
	w.rest = w.rest[1:]
	return true
}

func (w *jsonWriter) value(depth int) bool {
	switch {
	case depth > maxJSONDepth:
		return false
	case w.pass('"'):
		return w.text()
	case w.pass('{'):
		return w.pass('}') || w.object(depth)
	case w.pass('['):
		return w.pass(']') || w.array(depth)
	}
	end := strings.IndexAny(w.rest, ",]} \n\t\r")
	if end < 0 {
		end = len(w.rest)
	}
	word := w.rest[:end]
	w.rest = w.rest[end:]
	if word == "true" || word == "false" || word == "null" {
		w.out = append(w.out, word...)
		return true
	}
	n, ok := scanNumber(word)
	if ok {
		w.out = n.appendText(w.out)
	}
	return ok
}

func (w *jsonWriter) array(depth int) bool {
	for w.value(depth + 1) {
		if !w.pass(',') {
			return w.pass(']')
		}
	}
	return false
}

func (w *jsonWriter) object(depth int) bool {
	first := len(w.members)
	for more := true; more; more = w.pass(',') {
		start := len(w.out)
		if !w.pass('"') || !w.text() {
			return false
		}
		colon := len(w.out)
		if !w.pass(':') || !w.value(depth+1) {
			return false
		}
		w.members = append(w.members, jsonMember{start, colon, len(w.out)})
	}
	w.sort(w.members[first:])
	w.members = w.members[:first]
	return w.pass('}')
}

// sort orders the members that end the output. Of those with one key the last stays, as in every SQL engine's JSON type.
func (w *jsonWriter) sort(members []jsonMember) {
	if len(members) == 1 {
		return
	}
	start := members[0].start
	byKey := func(a, b jsonMember) int { return bytes.Compare(w.out[a.start:a.colon], w.out[b.start:b.colon]) }
	slices.SortStableFunc(members, byKey)
	w.moved = w.moved[:0]
	for i, m := range members {
		if i+1 == len(members) || byKey(m, members[i+1]) != 0 {
			w.moved = append(append(w.moved, w.out[m.start:m.end]...), ',')
		}
	}
	w.out = append(w.out[:start], w.moved[:len(w.moved)-1]...)
}

// text copies a string from after its opening quote. Bytes that are not UTF-8 pass as they are.
func (w *jsonWriter) text() bool {
	for {
		i := 0
		for i < len(w.rest) && w.rest[i] != '"' && w.rest[i] != '\\' && w.rest[i] >= ' ' {
			i++
		}
		w.out = append(w.out, w.rest[:i]...)
		w.rest = w.rest[i:]
		if w.rest == "" || w.rest[0] < ' ' {
			return false
		}
		if w.pass('"') {
			return true
		}
		r, ok := w.escape()
		switch {
		case !ok:
			return false
		case r == '"' || r == '\\':
			w.out = append(w.out, '\\', byte(r))
		case r < ' ' || utf16.IsSurrogate(r):
			w.out = append(w.out, '\\', 'u', hexDigits[r>>12], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
		default:
			w.out = utf8.AppendRune(w.out, r)
		}
	}
}

// escape reads one escape, or the two of a surrogate pair. A lone surrogate is answered as itself.
func (w *jsonWriter) escape() (rune, bool) {
	if len(w.rest) < 2 {
		return 0, false
	}
	if i := strings.IndexByte(`"\/bfnrt`, w.rest[1]); i >= 0 {
		w.rest = w.rest[2:]
		return rune("\"\\/\b\f\n\r\t"[i]), true
	}
	r, rest, ok := cutCodeUnit(w.rest)
	w.rest = rest
	if low, rest, found := cutCodeUnit(rest); found {
		if paired := utf16.DecodeRune(r, low); paired != utf8.RuneError {
			r = paired
			w.rest = rest
		}
	}
	return r, ok
}

func cutCodeUnit(text string) (unit rune, rest string, ok bool) {
	const size = len(`\u0000`)
	if len(text) < size || !strings.HasPrefix(text, `\u`) {
		return 0, text, false
	}
	n, err := strconv.ParseUint(text[2:size], 16, 16)
	return rune(n), text[size:], err == nil
}
