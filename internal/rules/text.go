package rules

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// cleaning is the rules of text.
type cleaning struct {
	stripNUL bool
	trim     bool
	foldCase bool
}

func (c cleaning) any() bool { return c.stripNUL || c.trim || c.foldCase }

// appendStripped appends text less what the rules drop from it.
func (c cleaning) appendStripped(dst, text []byte) []byte {
	if c.stripNUL && bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	if c.trim {
		text = bytes.TrimSpace(text)
	}
	return append(dst, text...)
}

// appendFolded appends text in lower case. Unlike bytes.ToLower, it keeps bytes that are no UTF-8 apart, and
// brings all of a letter's cases together: both lower forms of sigma, for one.
func appendFolded(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case 'A' <= r && r <= 'Z':
			dst = append(dst, text[0]+'a'-'A')
		case size == 1 || unicode.SimpleFold(r) == r:
			dst = append(dst, text[:size]...)
		default:
			dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
		}
		text = text[size:]
	}
	return dst
}
