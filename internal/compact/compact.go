// Package compact reads and writes JSON in the one spelling that Sverka's own hot paths use: no spaces, and fields in
// a known order. A fill moves millions of objects, and BenchmarkHandWrittenJSON shows what the library would cost.
// A caller that meets any other spelling falls back to a general decoder.
package compact

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// special marks the bytes that keep a string from being copied as it is, in either direction.
var special = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\' || c >= 0x80
	}
	return table
}()

func plainPrefix(text string) int {
	for i := range len(text) {
		if special[text[i]] {
			return i
		}
	}
	return len(text)
}

// AppendString appends text as a JSON string. It returns false, and dst unchanged, for text that is not UTF-8.
func AppendString(dst []byte, text string) ([]byte, bool) {
	if plainPrefix(text) == len(text) {
		return append(append(append(dst, '"'), text...), '"'), true
	}
	quoted, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		return dst, false
	}
	return quoted, true
}

// Reader goes through JSON that is known to be valid. Once it has met what it did not expect, it reads nothing more.
type Reader struct {
	text   string
	at     int
	failed bool
}

// NewReader reads text, of which the strings that it returns are parts wherever they have no escapes.
func NewReader(text string) Reader { return Reader{text: text} }

// Done says that all the text was read, and all was as expected.
func (r *Reader) Done() bool { return !r.failed && r.at == len(r.text) }

// Take reads the literal if it comes next.
func (r *Reader) Take(literal string) bool {
	if r.failed || !strings.HasPrefix(r.text[r.at:], literal) {
		return false
	}
	r.at += len(literal)
	return true
}

// Expect reads the literal, or fails.
func (r *Reader) Expect(literal string) { r.failed = !r.Take(literal) }

// Text reads a string, or a null as "".
func (r *Reader) Text() (text string, null bool) {
	if r.Take("null") {
		return "", true
	}
	start := r.at
	r.Expect(`"`)
	if r.failed {
		return "", false
	}
	if end := r.at + plainPrefix(r.text[r.at:]); end < len(r.text) && r.text[end] == '"' {
		r.at = end + 1
		return r.text[start+1 : end], false
	}
	r.skipString()
	unquoted, err := jsontext.AppendUnquote(nil, r.text[start:r.at])
	r.failed = r.failed || err != nil
	return string(unquoted), false
}

// Skip passes one value, and returns where it lies.
func (r *Reader) Skip() (start, end int) {
	start = r.at
	for depth := 0; !r.failed && r.at < len(r.text); {
		c := r.text[r.at]
		if depth == 0 && (c == ',' || c == '}' || c == ']') {
			break
		}
		r.at++
		switch c {
		case '"':
			r.skipString()
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return start, r.at
}

// skipString passes the rest of a string that has begun.
func (r *Reader) skipString() {
	for {
		quote := strings.IndexByte(r.text[r.at:], '"')
		if quote < 0 {
			r.failed = true
			return
		}
		before := r.text[r.at : r.at+quote]
		r.at += quote + 1
		if quote == 0 || before[quote-1] != '\\' || (quote-len(strings.TrimRight(before, `\`)))%2 == 0 {
			return
		}
	}
}
