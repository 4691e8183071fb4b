package pattern

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"sverka/internal/protocol"
	"sverka/internal/row"
)

// scale is how the values of a kind lie on a line: numbers as themselves, and times as seconds.
type scale struct {
	isTime bool

	// parse returns nil for a value that is not on the line, such as NaN.
	parse func(text string) *big.Rat

	// steps are what values may be rounded to, the finest first.
	steps []step
}

type step struct {
	size *big.Rat
	name string
}

func scaleOf(kind row.Kind) (scale, bool) {
	switch {
	case kind == row.Number || isFloat(kind):
		return scale{parse: parseNumber, steps: decimalSteps()}, true
	case kind.IsMoment() || kind == row.Time:
		return scale{isTime: true, parse: parseSeconds, steps: timeSteps()}, true
	}
	return scale{}, false
}

func isFloat(kind row.Kind) bool { return kind == row.Float32 || kind == row.Float64 }

// maxDigits keeps the arithmetic cheap.
const maxDigits = 400

func parseNumber(text string) *big.Rat {
	// A column may hold text that is no number, and big.Rat would also read fractions, other bases and huge exponents.
	if _, err := strconv.ParseFloat(text, 64); err != nil || len(text) > maxDigits || strings.ContainsAny(text, "xX_") {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

// ParseTime reads the canonical text of a date, a moment or a time of day.
func ParseTime(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateTime, time.DateOnly, time.TimeOnly} {
		if moment, err := time.Parse(layout, strings.TrimSuffix(text, "+00")); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}

func parseSeconds(text string) *big.Rat {
	moment, ok := ParseTime(text)
	if !ok {
		return nil
	}
	seconds := new(big.Rat).SetInt64(moment.Unix())
	return seconds.Add(seconds, secondsIn(time.Duration(moment.Nanosecond())))
}

func secondsIn(d time.Duration) *big.Rat { return big.NewRat(int64(d), int64(time.Second)) }

const mostPlaces = 12

func decimalSteps() []step {
	var steps []step
	for places := mostPlaces; places >= 0; places-- {
		size := parseNumber("1e-" + strconv.Itoa(places))
		steps = append(steps, step{size: size, name: decimal(size)})
	}
	return steps
}

func timeSteps() []step {
	var steps []step
	for _, d := range []time.Duration{time.Microsecond, time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond,
		time.Second, time.Minute, time.Hour, 24 * time.Hour} {
		steps = append(steps, step{size: secondsIn(d), name: spellSeconds(secondsIn(d))})
	}
	return steps
}

// decimal spells a number that came from decimal digits.
func decimal(number *big.Rat) string {
	places, _ := number.FloatPrec()
	return number.FloatString(places)
}

// spellSeconds spells a positive span in the largest unit that it is a whole number of.
func spellSeconds(span *big.Rat) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	seconds := span.Num().Int64()
	switch {
	case !span.IsInt() || seconds%minute != 0:
		return protocol.Messagef("%s sec", decimal(span))
	case seconds%day == 0:
		return protocol.Messagef("%d d", seconds/day)
	case seconds%hour == 0:
		return protocol.Messagef("%d h", seconds/hour)
	case seconds > hour:
		return protocol.Messagef("%d h %d min", seconds/hour, seconds%hour/minute)
	}
	return protocol.Messagef("%d min", seconds/minute)
}

// tolerance is the rule that forgives so much. It is "" where that would forgive what nobody means to.
func (c scale) tolerance(most *big.Rat) string {
	if !c.isTime {
		return "tolerance: " + decimal(most)
	}
	if most.Cmp(secondsIn(time.Minute)) > 0 {
		return ""
	}
	d, _ := time.ParseDuration(decimal(most) + "s")
	return "tolerance: " + strings.Replace(d.String(), "µ", "u", 1)
}
