package pairing

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"sverka/internal/config"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// Format is a template bound to a view's columns. An empty one was not configured.
type Format []formatPiece

type formatPiece struct {
	literal string
	column  int // -1 for a literal
	period  config.Period
}

// What stands in a partition's id for a value that has no text.
const (
	nullSegment  = "(null)"
	emptySegment = "(empty)"
)

// digestMark comes before the digest that ends an id cut to the broker's limit. Escaping never writes it.
const digestMark = "%~"

var periodLayouts = map[config.Period]string{config.Day: "2006-01-02", config.Month: "2006-01", config.Year: "2006"}

// AppendPartition appends the id of the partition that holds a row. For ordinary values it allocates nothing.
func (t *Table) AppendPartition(dst []byte, b *row.Builder) []byte {
	if len(t.Partition) == 0 {
		return append(dst, t.Entity...)
	}
	start := len(dst)
	for _, piece := range t.Partition {
		switch at := len(dst); {
		case piece.column < 0:
			dst = append(dst, piece.literal...)
		case row.FieldIsNull(b.Field(piece.column)):
			dst = append(dst, nullSegment...)
		default:
			dst = escapeFrom(piece.appendValue(dst, b), at)
		}
	}
	if id := dst[start:]; len(id) > protocol.MaxNameBytes {
		sum := sha256.Sum256(id)
		dst = append(dst[:start], clip(id, protocol.MaxNameBytes-len(digestMark)-32)...)
		dst = hex.AppendEncode(append(dst, digestMark...), sum[:16])
	}
	return dst
}

// MayHavePrefix is false if no id of the table's partitions can start with prefix.
func (t *Table) MayHavePrefix(prefix string) bool {
	if len(t.Partition) == 0 {
		return strings.HasPrefix(t.Entity, prefix)
	}
	start := t.Partition[0].literal
	return strings.HasPrefix(start, prefix) || strings.HasPrefix(prefix, start)
}

// LabelOf is what people call a row, or "".
func (t *Table) LabelOf(b *row.Builder) string {
	if len(t.Label) == 0 {
		return ""
	}
	var label []byte
	for _, piece := range t.Label {
		label = append(label, piece.literal...)
		if piece.column >= 0 {
			label = piece.appendValue(label, b)
		}
	}
	return asName(label)
}

// VersionOf is a row's version, or "".
func (t *Table) VersionOf(b *row.Builder) string {
	if t.Version < 0 {
		return ""
	}
	return asName(row.AppendFieldText(nil, b.Field(t.Version)))
}

// appendValue appends canonical text, so that both sides spell it alike. What is no date, such as infinity, stays whole.
func (p formatPiece) appendValue(dst []byte, b *row.Builder) []byte {
	start := len(dst)
	dst = row.AppendFieldText(dst, b.Field(p.column))
	if text := dst[start:]; p.period != "" && len(text) >= 10 && text[4] == '-' && text[7] == '-' && !bytes.HasSuffix(text, []byte("BC")) {
		return dst[:start+len(periodLayouts[p.period])]
	}
	return dst
}

// escapeFrom percent-escapes, in dst[start:], what would end a segment, look like a marker or be refused by the broker.
func escapeFrom(dst []byte, start int) []byte {
	value := dst[start:]
	if len(value) == 0 {
		return append(dst, emptySegment...)
	}
	valid := utf8.Valid(value)
	if valid && value[0] != '(' && !bytes.ContainsAny(value, "/%\x00") {
		return dst
	}
	dst = dst[:start]
	for i, c := range bytes.Clone(value) {
		if c == '/' || c == '%' || c == 0 || c == '(' && i == 0 || c >= utf8.RuneSelf && !valid {
			dst = append(dst, '%', "0123456789ABCDEF"[c>>4], "0123456789ABCDEF"[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// asName makes text for people acceptable to the broker.
func asName(text []byte) string {
	return string(clip([]byte(protocol.Storable(string(text))), protocol.MaxNameBytes))
}

// clip cuts valid UTF-8 to at most limit bytes, between characters.
func clip(text []byte, limit int) []byte {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
