package rules

import (
	"time"

	"github.com/shopspring/decimal"

	"sverka/internal/row"
)

const (
	nanosDigits    = 9
	nanosPerSecond = int64(time.Second)
	secondsPerDay  = 24 * 60 * 60

	// maxSeconds is some 300,000 years. A number past it is taken for no time.
	maxSeconds = 1e13
)

// wallClock returns what a zone's clocks show at an instant. Both are in seconds since 1970.
func wallClock(zone *time.Location, instant int64) int64 { return instant + offsetAt(zone, instant) }

// instant reverses wallClock as PostgreSQL does: a time that comes twice is the later, and one that is skipped is read
// by the clocks as they were before.
func instant(zone *time.Location, wallClock int64) int64 {
	later := offsetAt(zone, wallClock+secondsPerDay)
	if offsetAt(zone, wallClock-later) == later {
		return wallClock - later
	}
	return wallClock - offsetAt(zone, wallClock-secondsPerDay)
}

func offsetAt(zone *time.Location, instant int64) int64 {
	_, offset := time.Unix(instant, 0).In(zone).Zone()
	return int64(offset)
}

// sinceEpoch reads a field that is a number, or text that spells one, as a time since 1970.
func (s *shared) sinceEpoch(field []byte, scratch *Scratch) (seconds, nanos int64, ok bool) {
	if text, isText := row.FieldText(field); isText {
		field = rebuild(&scratch.converted, row.Type{Kind: row.Number}, text)
	}
	mantissa, exponent, isShort := row.FieldDecimal(field)
	if digits := int(s.unitDigits) - exponent; isShort && 0 <= digits && digits <= nanosDigits {
		perSecond := powersOfTen[digits]
		seconds = floorDiv(mantissa, perSecond)
		return seconds, (mantissa - seconds*perSecond) * powersOfTen[nanosDigits-digits], -maxSeconds < seconds && seconds < maxSeconds
	}
	number, isNumber := numberOf(field)
	if !isNumber {
		return 0, 0, false
	}
	number = number.Shift(-s.unitDigits)
	whole := number.Floor()
	fraction := number.Sub(whole).Shift(nanosDigits)
	return whole.IntPart(), fraction.IntPart(), fraction.IsInteger() && number.Abs().LessThan(decimal.NewFromInt(maxSeconds))
}

func floorDiv(n, by int64) int64 {
	if n%by < 0 {
		return n/by - 1
	}
	return n / by
}

// spellMoment returns an instant as the column holds it.
func (c *Column) spellMoment(seconds, nanos int64) row.Value {
	if c.counts {
		return row.Value{Text: inSeconds(seconds, nanos).Shift(c.shared.unitDigits).String()}
	}
	if c.isWallClock {
		seconds = wallClock(c.shared.zone, seconds)
	}
	kind := c.declared.Type.Kind
	if !kind.IsMoment() {
		kind = row.Timestamp
	}
	var b row.Builder
	b.Moment(kind, seconds, nanos)
	return row.FieldValue(b.Bytes())
}

func inSeconds(seconds, nanos int64) decimal.Decimal {
	return decimal.New(seconds, 0).Add(decimal.New(nanos, -nanosDigits))
}
