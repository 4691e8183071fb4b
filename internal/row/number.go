package row

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
)

const (
	// A mantissa of up to maxDigits digits is kept as an integer, a longer one as text.
	maxDigits   = 18
	maxMantissa = 999_999_999_999_999_999

	// maxZeros is how many zeros canonical text spells out before it turns to an exponent: enough for any float.
	maxZeros = 400

	maxExponent = 1_000_000_000
)

// number is the digits of whole and fraction, read as one integer, times ten to the exponent.
// The digits neither begin nor end with a zero, so each value has one form; zero has no digits.
type number struct {
	negative        bool
	whole, fraction string
	exponent        int64
}

// scanNumber reads a number as JSON spells it. That leaves out "007" and "+7", which are codes and not quantities.
func scanNumber(text string) (number, bool) {
	var n number
	text, n.negative = strings.CutPrefix(text, "-")
	n.whole, text = cutDigits(text)
	if n.whole == "" || len(n.whole) > 1 && n.whole[0] == '0' {
		return n, false
	}
	if rest, ok := strings.CutPrefix(text, "."); ok {
		n.fraction, text = cutDigits(rest)
		if n.fraction == "" {
			return n, false
		}
	}
	if text != "" {
		if text[0] != 'e' && text[0] != 'E' {
			return n, false
		}
		var err error
		n.exponent, err = strconv.ParseInt(text[1:], 10, 32)
		if err != nil {
			return n, false
		}
	}
	n = n.trimmed()
	magnitude := n.exponent + int64(len(n.whole)+len(n.fraction))
	return n, -maxExponent < n.exponent && magnitude < maxExponent
}

func (n number) trimmed() number {
	n.fraction = strings.TrimRight(n.fraction, "0")
	n.exponent -= int64(len(n.fraction))
	switch {
	case n.whole == "0" && n.fraction == "":
		return number{}
	case n.whole == "0":
		n.whole = ""
		n.fraction = strings.TrimLeft(n.fraction, "0")
	case n.fraction == "":
		whole := strings.TrimRight(n.whole, "0")
		n.exponent += int64(len(n.whole) - len(whole))
		n.whole = whole
	}
	return n
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return text[:i], text[i:]
}

// accumulate continues the decimal integer start with more digits.
func accumulate(start int64, digits string) int64 {
	for i := range len(digits) {
		start = start*10 + int64(digits[i]-'0')
	}
	return start
}

func (n number) mantissa() (int64, bool) {
	if len(n.whole)+len(n.fraction) > maxDigits {
		return 0, false
	}
	mantissa := accumulate(accumulate(0, n.whole), n.fraction)
	if n.negative {
		mantissa = -mantissa
	}
	return mantissa, true
}

func (n number) appendText(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	start := len(dst)
	dst = append(append(dst, n.whole...), n.fraction...)
	if len(dst) == start {
		return append(dst, '0')
	}
	return placePoint(dst, start, n.exponent)
}

// placePoint multiplies the digits at dst[start:] by ten to the exponent.
func placePoint(dst []byte, start int, exponent int64) []byte {
	digits := len(dst) - start
	if exponent > maxZeros || -exponent > int64(digits+maxZeros) {
		return strconv.AppendInt(append(dst, 'e'), exponent, 10)
	}
	if exponent >= 0 {
		return appendZeros(dst, int(exponent))
	}
	if whole := digits + int(exponent); whole > 0 {
		dst = append(dst, 0)
		copy(dst[start+whole+1:], dst[start+whole:])
		dst[start+whole] = '.'
		return dst
	}
	lead := len("0.") - int(exponent) - digits
	dst = appendZeros(dst, lead)
	copy(dst[start+lead:], dst[start:start+digits])
	appendZeros(dst[:start], lead)[start+1] = '.'
	return dst
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

// Int adds a Number that is an integer.
func (b *Builder) Int(v int64) { b.Decimal(v, 0) }

// Decimal adds the Number that is mantissa times ten to the exponent.
func (b *Builder) Decimal(mantissa int64, exponent int) {
	if mantissa == 0 {
		b.pair(tagNumber, 0, 0)
		return
	}
	for mantissa%10 == 0 {
		mantissa /= 10
		exponent++
	}
	if -maxMantissa <= mantissa && mantissa <= maxMantissa {
		b.pair(tagNumber, mantissa, int64(exponent))
		return
	}
	b.scratch = appendDecimal(b.scratch[:0], mantissa, int64(exponent))
	b.sized(tagLongNumber, borrow(b.scratch))
}

func appendDecimal(dst []byte, mantissa, exponent int64) []byte {
	start := len(dst)
	if mantissa < 0 {
		start++
	}
	return placePoint(strconv.AppendInt(dst, mantissa, 10), start, exponent)
}

// parseNumber leaves NaN and the infinities to be compared as text, which every numeric kind spells alike.
func (b *Builder) parseNumber(text string) bool {
	n, ok := scanNumber(text)
	if ok {
		b.number(n)
	}
	return ok
}

func (b *Builder) number(n number) {
	if mantissa, fits := n.mantissa(); fits {
		b.pair(tagNumber, mantissa, n.exponent)
		return
	}
	b.scratch = n.appendText(b.scratch[:0])
	b.sized(tagLongNumber, borrow(b.scratch))
}

// Float64 adds a Float64.
func (b *Builder) Float64(v float64) {
	if !b.unusualFloat(v) {
		b.end(binary.BigEndian.AppendUint64(append(b.form, tagFloat64), math.Float64bits(v)))
	}
}

// Float32 adds a Float32.
func (b *Builder) Float32(v float32) {
	if !b.unusualFloat(float64(v)) {
		b.end(binary.BigEndian.AppendUint32(append(b.form, tagFloat32), math.Float32bits(v)))
	}
}

// unusualFloat adds the floats whose bits say more than their meaning: both zeros, every NaN, and the infinities.
func (b *Builder) unusualFloat(v float64) bool {
	switch {
	case v == 0:
		b.Int(0)
	case math.IsNaN(v) || math.IsInf(v, 0):
		b.scratch = AppendFloat(b.scratch[:0], v, 64)
		b.Text(b.scratch)
	default:
		return false
	}
	return true
}

// parseFloat takes, as a Float32, a double that is a single widened or that has a single's shortest digits: a copy
// made by a cast holds the first, and one made through text the second. Any other double keeps all its bits.
func (b *Builder) parseFloat(kind Kind, text string) bool {
	n, ok := scanNumber(text)
	if !ok {
		return false
	}
	double, err := strconv.ParseFloat(text, 64)
	if err != nil || double == 0 && n != (number{}) {
		return false
	}
	if kind == Float32 {
		if single, ok := b.narrow(double); ok {
			b.Float32(single)
			return true
		}
	}
	b.Float64(double)
	return true
}

func (b *Builder) narrow(double float64) (float32, bool) {
	if single := float32(double); float64(single) == double {
		return single, true
	}
	// Rounding the digits, not the double, avoids rounding twice.
	b.scratch = strconv.AppendFloat(b.scratch[:0], double, 'e', -1, 64)
	single, err := strconv.ParseFloat(borrow(b.scratch), 32)
	if err != nil {
		return 0, false
	}
	digits := len(b.scratch)
	b.scratch = strconv.AppendFloat(b.scratch, single, 'e', -1, 32)
	return float32(single), borrow(b.scratch[:digits]) == borrow(b.scratch[digits:])
}

// AppendFloat appends the portable text of a float of 32 or 64 bits.
func AppendFloat(dst []byte, v float64, bits int) []byte {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e21 || size < 1e-6 && size != 0:
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	default:
		return strconv.AppendFloat(dst, v, 'f', -1, bits)
	}
}
