package row

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxUID       = 1024 // the broker's limit, in bytes
	zeroGUID     = "00000000-0000-0000-0000-000000000000"
	nullUID      = "#null"
	digestPrefix = "#sha256:"
	hexDigits    = "0123456789abcdef"
)

// UID names a row by its key's fields, joined end to end. Different keys of one table get different uids.
//
// A uid is the fields' canonical text with commas between them. A part is put in quotes, with backslash escapes, only
// where the broker would refuse or drop it or it could be misread. A uid too long for the broker becomes a digest.
func UID(key []byte) string {
	var uidSpace, partSpace [96]byte
	uid := uidSpace[:0]
	composite := false
	for rest := key; len(rest) > 0; {
		if composite {
			uid = append(uid, ',')
		}
		null := FieldIsNull(rest)
		var part []byte
		part, rest = appendFirstField(partSpace[:0], rest)
		composite = composite || len(rest) > 0
		switch {
		case null:
			uid = append(uid, nullUID...)
		case needsQuotes(borrow(part), composite):
			uid = appendQuoted(uid, borrow(part))
		default:
			uid = append(uid, part...)
		}
	}
	if len(uid) > maxUID {
		sum := sha256.Sum256(key)
		return digestPrefix + hex.EncodeToString(sum[:])
	}
	return string(uid)
}

func needsQuotes(part string, composite bool) bool {
	if part == "" || part[0] == '"' || part == nullUID || strings.HasPrefix(part, digestPrefix) {
		return true
	}
	if composite && strings.Contains(part, ",") || !composite && part == zeroGUID {
		return true
	}
	return strings.Contains(part, "\x00") || !utf8.ValidString(part)
}

// appendQuoted is not strconv.AppendQuote, whose choice of escapes moves with Go's Unicode tables.
func appendQuoted(dst []byte, part string) []byte {
	dst = append(dst, '"')
	for part != "" {
		r, size := utf8.DecodeRuneInString(part)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', part[0])
		case r < ' ' || r == utf8.RuneError && size == 1:
			dst = append(dst, '\\', 'x', hexDigits[part[0]>>4], hexDigits[part[0]&15])
		default:
			dst = append(dst, part[:size]...)
		}
		part = part[size:]
	}
	return append(dst, '"')
}

// ParseUID answers the key, in canonical text, that a uid of so many columns names.
// It answers false for a digest, and for what is no such uid.
func ParseUID(uid string, columns int) ([]Value, bool) {
	key := make([]Value, columns)
	for i := range key {
		var ok bool
		if i > 0 {
			uid, ok = strings.CutPrefix(uid, ",")
			if !ok {
				return nil, false
			}
		}
		key[i], uid, ok = cutPart(uid, columns > 1)
		if !ok {
			return nil, false
		}
	}
	if uid != "" || columns == 0 {
		return nil, false
	}
	return key, true
}

func cutPart(uid string, composite bool) (part Value, rest string, ok bool) {
	if strings.HasPrefix(uid, `"`) {
		quoted, err := strconv.QuotedPrefix(uid)
		if err != nil {
			return part, "", false
		}
		part.Text, err = strconv.Unquote(quoted)
		return part, uid[len(quoted):], err == nil
	}
	end := len(uid)
	if comma := strings.IndexByte(uid, ','); composite && comma >= 0 {
		end = comma
	}
	if uid[:end] == nullUID {
		return Value{Null: true}, uid[end:], true
	}
	return Value{Text: uid[:end]}, uid[end:], !needsQuotes(uid[:end], composite)
}

// CopyUID names the n-th copy, from 1, of a row in a table with no key.
func CopyUID(h Hash, n int) string {
	var text [2*len(h) + 21]byte
	return string(strconv.AppendInt(append(hex.AppendEncode(text[:0], h[:]), '#'), int64(n), 10))
}

// ParseCopyUID reverses CopyUID.
func ParseCopyUID(uid string) (h Hash, n int, ok bool) {
	digits, number, _ := strings.Cut(uid, "#")
	h, ok = parseHashDigits(digits)
	n, err := strconv.Atoi(number)
	return h, n, ok && err == nil && n > 0 && CopyUID(h, n) == uid
}
