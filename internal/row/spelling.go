package row

import (
	"encoding/hex"
	"strings"
	"time"
	"unicode/utf8"
)

// Spells reports whether some text is a value of the type, and so compares by its meaning.
func Spells(as Type, text string) bool {
	var b Builder
	return b.Spells(as, text)
}

// Spells is the function of that name in the builder's memory. It empties the builder.
func (b *Builder) Spells(as Type, text string) bool {
	b.Reset()
	return b.parse(as, text)
}

// HasSpellings reports whether applications spell the kind in several ways when they keep it in a text column.
func (k Kind) HasSpellings() bool {
	return k == Bool || k == UUID || k == Bytes || k == Array || k.IsMoment()
}

// SampleFor returns a sample for Respell that fits a column of at most limit characters, or "" if any spelling fits.
func SampleFor(as Kind, limit int) string {
	const undashed = "00000000000000000000000000000000"
	switch {
	case as == Bool && 0 < limit && limit < len("false"):
		return "0"
	case as == UUID && len(undashed) <= limit && limit < len(zeroGUID):
		return undashed
	}
	return ""
}

// Respell spells a value for a text column as a sample from that column is spelt. The meaning stays the same.
// The sample is "" if the column has none.
func Respell(as Type, sample, text string) string {
	if as.Padded {
		sample = strings.TrimRight(sample, " ")
	}
	switch {
	case as.Kind == Bool:
		return boolLike(sample, text)
	case as.Kind == UUID:
		return uuidLike(sample, text)
	case as.Kind == Bytes:
		return bytesLike(as, sample, text)
	case as.Kind == Array && len(as.Of) == 1:
		return arrayLike(as.Of[0], sample, text)
	case as.Kind.IsMoment() && sample != "":
		return MomentLike(sample, as.Kind, text)
	}
	return text
}

func boolLike(sample, text string) string {
	for _, words := range [][2]string{{"f", "t"}, {"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"}, {"0", "1"}} {
		if sample != words[0] && sample != words[1] {
			continue
		}
		switch Canonical(Type{Kind: Bool}, Value{Text: text}).Text {
		case "false":
			return words[0]
		case "true":
			return words[1]
		}
	}
	return text
}

// uuidLike spells a UUID with or without hyphens, in capitals or not.
func uuidLike(sample, text string) string {
	as := Type{Kind: UUID}
	if !Spells(as, text) {
		return text
	}
	text = Canonical(as, Value{Text: text}).Text
	if len(sample) == len(zeroGUID)-4 {
		text = strings.ReplaceAll(text, "-", "")
	}
	if strings.ContainsAny(sample, "ABCDEF") {
		return strings.ToUpper(text)
	}
	return text
}

// bytesLike spells bytes as the text that they encode, unless the column holds \x00ff or they encode none.
func bytesLike(as Type, sample, text string) string {
	digits, isHex := strings.CutPrefix(text, `\x`)
	data, err := hex.DecodeString(digits)
	if !isHex || err != nil || strings.HasPrefix(sample, `\x`) {
		return text
	}
	plain := string(data)
	if !IsPlainText(data) || Canonical(as, Value{Text: plain}) != Canonical(as, Value{Text: text}) {
		return text
	}
	return plain
}

// IsPlainText reports whether bytes are text that every engine can hold: UTF-8 with no NUL.
func IsPlainText(data []byte) bool {
	return utf8.Valid(data) && !strings.Contains(borrow(data), "\x00")
}

// arrayLike spells an array as JSON if the column holds JSON. An array with bounds of its own stays a literal.
func arrayLike(of Type, sample, text string) string {
	if !Spells(Type{Kind: JSON}, sample) || sample == "{}" || strings.HasPrefix(text, "[") {
		return text
	}
	if respelt, ok := ArrayAsJSON(of, text); ok {
		return respelt
	}
	return text
}

// MomentLike spells a moment, in UTC, as a sample is spelt: with a T or a space, a zone or none, and as many digits
// of a second. With no usable sample it has a space and no zone.
func MomentLike(sample string, as Kind, text string) string {
	plain := Canonical(Type{Kind: Timestamp}, Value{Text: text}).Text
	moment, err := time.Parse(time.DateTime, plain)
	if err != nil || !strings.HasPrefix(plain, moment.Format(time.DateTime)) { // Parse also takes an hour of one digit
		return text
	}
	day, clock, _ := strings.Cut(plain, " ")
	hasNoClock := len(sample) < len(time.DateTime)
	if clock == "00:00:00" && (len(sample) == len(time.DateOnly) || hasNoClock && (as == Date || len(text) == len(day))) {
		return day
	}
	if hasNoClock || sample[10] != 'T' && sample[10] != ' ' {
		return plain
	}
	zone := strings.TrimLeft(sample[len(time.DateTime):], ".0123456789")
	if width := len(sample) - len(zone) - len("2006-01-02 "); len(clock) < width {
		clock += ".000000000"[len(clock)-len(time.TimeOnly) : min(width-len(time.TimeOnly), len(".000000000"))]
	}
	if zone != "" && zone != "Z" && zone != "+00" {
		zone = "+00:00"
	}
	return day + sample[10:11] + clock + zone
}
