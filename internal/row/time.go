package row

import (
	"strconv"
	"strings"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	nanosDigits   = 9
	zeroDate      = "0000-00-00"
	zeroTimestamp = zeroDate + " 00:00:00"
)

// Moment adds a Date, Timestamp or Instant from the seconds since 1970 and the nanoseconds (not negative) after them.
// A wall clock counts as UTC, and a date as its midnight.
func (b *Builder) Moment(as Kind, seconds, nanos int64) {
	tag := tagTimestamp
	switch {
	case as == Instant:
		tag = tagInstant
	case as == Date && seconds%secondsPerDay == 0 && nanos == 0:
		tag = tagDate
	}
	b.pair(tag, seconds, nanos)
}

// Time adds a Time from how long after midnight it is.
func (b *Builder) Time(since time.Duration) {
	b.pair(tagTime, int64(since/time.Second), int64(since%time.Second))
}

// parseMoment leaves the infinities, and dates that no calendar has, to be compared as text.
func (b *Builder) parseMoment(as Kind, text string) bool {
	if rest, ok := strings.CutPrefix(text, zeroDate); ok && strings.Trim(rest, "0 :.+") == "" {
		if as == Date {
			b.sized(tagText, zeroDate)
		} else {
			b.sized(tagText, zeroTimestamp)
		}
		return true
	}
	text, bc := strings.CutSuffix(text, " BC")
	s := timeScanner{rest: text}
	seconds := s.date(bc)
	nanos := int64(0)
	if s.skip(' ') || s.skip('T') {
		var clock int64
		clock, nanos = s.clock(2, 23)
		seconds += clock - s.offset()
	}
	if !s.done() {
		return false
	}
	b.Moment(as, seconds, nanos)
	return true
}

// parseTime also takes the negative and long times of MySQL.
func (b *Builder) parseTime(text string) bool {
	s := timeScanner{rest: text}
	negative := s.skip('-')
	seconds, nanos := s.clock(6, 999_999)
	if !s.done() {
		return false
	}
	if negative {
		seconds = -seconds
		nanos = -nanos
	}
	b.pair(tagTime, seconds, nanos)
	return true
}

// timeScanner reads the parts of a date or time in turn, and remembers whether any was wrong.
type timeScanner struct {
	rest   string
	failed bool
}

func (s *timeScanner) done() bool { return !s.failed && s.rest == "" }

func (s *timeScanner) skip(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *timeScanner) require(ok bool) { s.failed = s.failed || !ok }

// integer reads as many digits as there are, between shortest and longest, for a value of at most limit.
func (s *timeScanner) integer(shortest, longest int, limit int64) int64 {
	digits, _ := cutDigits(s.rest[:min(longest, len(s.rest))])
	s.rest = s.rest[len(digits):]
	n := accumulate(0, digits)
	s.require(len(digits) >= shortest && n <= limit)
	return n
}

func (s *timeScanner) date(bc bool) (seconds int64) {
	year := int(s.integer(4, 7, 9_000_000))
	s.require(s.skip('-'))
	month := time.Month(s.integer(2, 2, 12))
	s.require(s.skip('-'))
	day := int(s.integer(2, 2, 31))
	s.require(year > 0 && month > 0 && day > 0)
	if bc {
		year = 1 - year
	}
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	s.require(day <= 28 || midnight.Day() == day)
	return midnight.Unix()
}

func (s *timeScanner) clock(hourDigits int, lastHour int64) (seconds, nanos int64) {
	seconds = 3600 * s.integer(2, hourDigits, lastHour)
	s.require(s.skip(':'))
	seconds += 60 * s.integer(2, 2, 59)
	if !s.skip(':') {
		return seconds, 0
	}
	seconds += s.integer(2, 2, 59)
	if !s.skip('.') {
		return seconds, 0
	}
	var fraction string
	fraction, s.rest = cutDigits(s.rest)
	s.require(fraction != "")
	fraction = strings.TrimRight(fraction, "0")
	s.require(len(fraction) <= nanosDigits)
	nanos = accumulate(0, fraction)
	for range nanosDigits - len(fraction) {
		nanos *= 10
	}
	return seconds, nanos
}

// offset reads nothing, Z, +03, +0300, +03:00 or +03:00:00, and answers the seconds east of UTC.
func (s *timeScanner) offset() int64 {
	if s.rest == "" || s.skip('Z') {
		return 0
	}
	s.skip(' ')
	west := s.skip('-')
	s.require(west || s.skip('+'))
	seconds := 3600 * s.integer(2, 2, 23)
	for unit := int64(60); unit > 0 && s.rest != ""; unit /= 60 {
		s.skip(':')
		seconds += unit * s.integer(2, 2, 59)
	}
	if west {
		return -seconds
	}
	return seconds
}

func appendMoment(dst []byte, tag byte, seconds, nanos int64) []byte {
	moment := time.Unix(seconds, 0).UTC()
	year, month, day := moment.Date()
	bc := year < 1
	if bc {
		year = 1 - year
	}
	dst = append(appendPadded(dst, int64(year), 4), '-')
	dst = append(appendPadded(dst, int64(month), 2), '-')
	dst = appendPadded(dst, int64(day), 2)
	if tag != tagDate {
		dst = appendClock(append(dst, ' '), (seconds%secondsPerDay+secondsPerDay)%secondsPerDay, nanos)
	}
	if tag == tagInstant {
		dst = append(dst, "+00"...)
	}
	if bc {
		dst = append(dst, " BC"...)
	}
	return dst
}

func appendClock(dst []byte, seconds, nanos int64) []byte {
	if seconds < 0 || nanos < 0 {
		dst = append(dst, '-')
		seconds = -seconds
		nanos = -nanos
	}
	dst = append(appendPadded(dst, seconds/3600, 2), ':')
	dst = append(appendPadded(dst, seconds/60%60, 2), ':')
	dst = appendPadded(dst, seconds%60, 2)
	if nanos == 0 {
		return dst
	}
	width := nanosDigits
	for ; nanos%10 == 0; width-- {
		nanos /= 10
	}
	return appendPadded(append(dst, '.'), nanos, width)
}

func appendPadded(dst []byte, n int64, width int) []byte {
	for rest := n / 10; rest > 0; rest /= 10 {
		width--
	}
	return strconv.AppendInt(appendZeros(dst, width-1), n, 10)
}
