package rules

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"sverka/internal/row"
)

// near reports whether two fields in normal form are at most a tolerance apart. It calculates exactly, in decimal, and
// takes a float for its shortest digits. NULL, NaN and the infinities are near nothing.
func (s *shared) near(a, b []byte) bool {
	x, xOK := s.amountOf(a)
	y, yOK := s.amountOf(b)
	if !xOK || !yOK {
		return false
	}
	apart := x.Sub(y).Abs()
	if apart.Cmp(s.tolerance) <= 0 || apart.Cmp(s.ratio.Mul(decimal.Max(x.Abs(), y.Abs()))) <= 0 {
		return true
	}
	// The normal form skips the first of two hours that read alike, which may lie between two times that are near.
	return s.zone != nil && s.onWallClock(a).Sub(s.onWallClock(b)).Abs().Cmp(s.tolerance) <= 0
}

func (s *shared) onWallClock(field []byte) decimal.Decimal {
	seconds, nanos, _ := row.FieldMoment(field)
	return inSeconds(wallClock(s.zone, seconds), nanos)
}

// amountOf returns a number, or a time in seconds.
func (s *shared) amountOf(field []byte) (decimal.Decimal, bool) {
	if s.compareAs.Kind.IsNumeric() {
		return numberOf(field)
	}
	seconds, nanos, ok := row.FieldSeconds(field)
	return inSeconds(seconds, nanos), ok
}

func numberOf(field []byte) (decimal.Decimal, bool) {
	if !row.FieldIsNumber(field) {
		return decimal.Zero, false
	}
	number, err := decimal.NewFromString(row.FieldValue(field).Text)
	return number, err == nil && isModest(number)
}

// Fit returns a value rounded to what the column holds, if the tolerance allows for that. Otherwise it returns the value
// as it is, for the engine to refuse.
func (c *Column) Fit(v row.Value) row.Value {
	if !c.Tolerates() || v.Null {
		return v
	}
	rounded := c.round(v)
	if rounded != v && c.Equal(c.Field(v), c.Field(rounded)) {
		return rounded
	}
	return v
}

func (c *Column) round(v row.Value) row.Value {
	var b row.Builder
	b.Value(c.ReadAs, v)
	digits, limited := c.declared.fractionDigits()
	kind := c.declared.Type.Kind
	if number, isNumber := numberOf(b.Bytes()); isNumber {
		if limited && kind.IsNumeric() && number.Exponent() < int32(-digits) {
			number = number.Round(int32(digits))
			v.Text = number.String()
		}
		if kind == row.Float32 {
			v.Text = string(row.AppendFloat(nil, float64(float32(number.InexactFloat64())), 32))
		}
		return v
	}

	seconds, nanos, isTime := row.FieldSeconds(b.Bytes())
	if !isTime || !limited || nanos < 0 {
		return v
	}
	unit := time.Duration(powersOfTen[nanosDigits-digits])
	b.Reset()
	switch kind {
	case row.Date:
		b.Moment(kind, floorDiv(seconds, secondsPerDay)*secondsPerDay, 0)
	case row.Time:
		b.Time((time.Duration(seconds)*time.Second + time.Duration(nanos)).Round(unit))
	default:
		seconds, nanos = roundTime(seconds, nanos, int64(unit), true)
		b.Moment(kind, seconds, nanos)
	}
	return row.FieldValue(b.Bytes())
}

var (
	integerType = regexp.MustCompile(`(?i)^(tiny|small|medium|big)?int(eger)?\b`)
	typeDigits  = regexp.MustCompile(`\((\d+)(?:, ?(-?\d+))?\)`)
)

// fractionDigits returns how many digits after the point the column keeps of a number or a second, if its type says.
// SQLite keeps all, whatever the type says.
func (d Declared) fractionDigits() (digits int, limited bool) {
	kind := d.Type.Kind
	given := typeDigits.FindStringSubmatch(d.Native)
	switch {
	case kind == row.Date, kind == row.Number && integerType.MatchString(d.Native):
		return 0, true
	case d.Type.Lax:
		return 0, false
	case kind.IsNumeric() && given != nil:
		digits, _ = strconv.Atoi(given[2])
		return digits, true
	case !kind.IsMoment() && kind != row.Time:
		return 0, false
	case given != nil:
		digits, _ = strconv.Atoi(given[1])
		return min(digits, nanosDigits), true
	case strings.HasSuffix(d.Native, "time zone"): // PostgreSQL's
		return 6, true
	}
	return 0, d.Native == "datetime" || d.Native == "timestamp" || d.Native == "time" // MySQL's
}
