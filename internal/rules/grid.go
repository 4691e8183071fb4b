package rules

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"sverka/internal/row"
)

// A tolerance cannot be hashed, but a grid can. A scan hashes each value as it is once moved to a point of the grid, and
// every grid here is so fine that two values which end on one point are within the tolerance. Rows that end on unlike
// points go to the recheck, which compares their values. So the choice of a grid never changes a verdict, only the
// number of rechecks: the best one does to the finer copy what its loader did.

// grid says how values are moved.
type grid struct {
	shape shape

	// size is the power of ten between two points of a number, the nanoseconds between those of a time, or how many
	// digits are kept.
	size int64

	// nearest rounds. Without it a number is cut towards zero, and a time back.
	nearest bool

	// Which sides are moved. A value moves by at most half a step when it is rounded, so where only one side is, the
	// step may be twice the tolerance.
	source bool
	target bool
}

type shape int

const (
	decimals shape = iota
	significantDigits
	singlePrecision
	duration
)

// finerGrids is how many powers of ten below the coarsest are tried.
const finerGrids = 12

var powersOfTen = func() (powers [19]int64) {
	for i := range powers {
		powers[i] = int64(math.Pow10(i))
	}
	return powers
}()

// gridsFor lists the grids that suit a column's tolerances, coarse before fine. The first serves when nothing is known.
func gridsFor(s *shared) []grid {
	var grids []grid
	add := func(shape shape, size int64, step, tolerance decimal.Decimal) {
		if step.Cmp(tolerance) <= 0 {
			grids = append(grids,
				grid{shape: shape, size: size, nearest: true, source: true, target: true},
				grid{shape: shape, size: size, source: true, target: true})
		} else if step.Cmp(tolerance.Add(tolerance)) <= 0 {
			grids = append(grids,
				grid{shape: shape, size: size, nearest: true, source: true},
				grid{shape: shape, size: size, nearest: true, target: true})
		}
	}
	if !s.compareAs.Kind.IsNumeric() {
		for _, step := range timeSteps() {
			add(duration, int64(step), decimal.New(int64(step), -nanosDigits), s.tolerance)
		}
		return grids
	}
	if s.tolerance.Sign() > 0 {
		coarsest := int32(s.tolerance.NumDigits()) + s.tolerance.Exponent()
		for power := coarsest; power >= coarsest-finerGrids; power-- {
			add(decimals, int64(power), decimal.New(1, power), s.tolerance)
		}
	}
	if s.ratio.Sign() > 0 {
		// A step is largest beside its values just above a power of ten. The margin is for a value that is rounded up to one.
		for digits := int32(2); digits <= 18; digits++ {
			add(significantDigits, int64(digits), decimal.New(11, -digits), s.ratio)
		}
		if s.ratio.Cmp(decimal.New(25, -8)) >= 0 { // a step, and the way to either value's shortest digits
			grids = append(grids, grid{shape: singlePrecision, source: true, target: true})
		}
		grids = append(grids, grid{}) // it moves nothing, and so suits any ratio
	}
	return grids
}

func timeSteps() []time.Duration {
	steps := []time.Duration{24 * time.Hour, time.Hour, time.Minute}
	for step := time.Second; step > 0; step /= 10 {
		steps = append(steps, step)
	}
	return steps
}

// HasGrid reports whether the column has a grid of this number.
func (c *Column) HasGrid(number int) bool { return 0 <= number && number < len(c.shared.grids) }

// ChooseGrid returns the number of the grid on which the most of some rows' fields, in normal form, end on one point.
// Of equally good ones it takes the finest, since a coarser one may owe its score to chance.
func (c *Column) ChooseGrid(source, target [][]byte) int {
	unlike := 0
	for i := range source {
		if !bytes.Equal(source[i], target[i]) {
			unlike++
		}
	}
	if unlike == 0 {
		return 0
	}
	best := 0
	bestScore := 0
	var ours, theirs row.Builder
	for number, g := range c.shared.grids {
		score := 0
		for i := range source {
			ours.Reset()
			theirs.Reset()
			g.add(&ours, source[i], g.source)
			g.add(&theirs, target[i], g.target)
			if bytes.Equal(ours.Bytes(), theirs.Bytes()) {
				score++
			}
		}
		if score > 0 && score >= bestScore {
			best = number
			bestScore = score
		}
	}
	return best
}

// AddPoint adds the point of a grid on which a field of this side, in normal form, ends.
func (c *Column) AddPoint(b *row.Builder, field []byte, number int) {
	g := &c.shared.grids[number]
	g.add(b, field, c.isSource && g.source || !c.isSource && g.target)
}

// add spells a value alike whether it is moved or not, so that one which lies on a point meets those moved there.
func (g *grid) add(b *row.Builder, field []byte, move bool) {
	if g.shape == duration {
		g.addTime(b, field, move)
		return
	}
	mantissa, exponent, isShort := row.FieldDecimal(field)
	switch {
	case move && g.shape == singlePrecision && row.FieldIsNumber(field):
		addSingle(b, field)
	case isShort && move:
		b.Decimal(g.moveNumber(mantissa, exponent))
	case isShort:
		b.Decimal(mantissa, exponent)
	case move:
		g.addLongNumber(b, field)
	default:
		b.AddField(field)
	}
}

func (g *grid) addTime(b *row.Builder, field []byte, move bool) {
	seconds, nanos, isTime := row.FieldSeconds(field)
	if !isTime || nanos < 0 {
		b.AddField(field)
		return
	}
	if move {
		seconds, nanos = roundTime(seconds, nanos, g.size, g.nearest)
	}
	b.Moment(row.Instant, seconds, nanos)
}

// roundTime moves a time to a multiple of step, which is in nanoseconds, and divides a second or is an even number of them.
func roundTime(seconds, nanos, step int64, nearest bool) (int64, int64) {
	if step > nanosPerSecond {
		step /= nanosPerSecond
		if nearest {
			seconds += step / 2
		}
		return floorDiv(seconds, step) * step, 0
	}
	if nearest {
		nanos += step / 2
	}
	nanos -= nanos % step
	return seconds + nanos/nanosPerSecond, nanos % nanosPerSecond
}

// powerFor returns the power of ten between two points, near a number of so many digits and this exponent.
func (g *grid) powerFor(digits, exponent int) int {
	if g.shape == significantDigits {
		return digits + exponent - int(g.size)
	}
	return int(g.size)
}

// moveNumber leaves alone a negative number that would be cut to zero, where it would meet one a whole step above zero.
func (g *grid) moveNumber(mantissa int64, exponent int) (int64, int) {
	size := max(mantissa, -mantissa)
	digits := 0
	for g.shape == significantDigits && size >= powersOfTen[digits] {
		digits++
	}
	power := g.powerFor(digits, exponent)
	if power <= exponent {
		return mantissa, exponent
	}
	steps := int64(0)
	if power-exponent < len(powersOfTen) {
		step := powersOfTen[power-exponent]
		if g.nearest {
			size += step / 2
		}
		steps = size / step
	}
	switch {
	case mantissa >= 0:
		return steps, power
	case steps == 0 && !g.nearest:
		return mantissa, exponent
	}
	return -steps, power
}

// addLongNumber is moveNumber for a number of over 18 digits.
func (g *grid) addLongNumber(b *row.Builder, field []byte) {
	number, isNumber := numberOf(field)
	if !isNumber {
		b.AddField(field)
		return
	}
	places := int32(-g.powerFor(number.NumDigits(), int(number.Exponent())))
	moved := number.RoundDown(places)
	if g.nearest {
		moved = number.Round(places)
	} else if moved.IsZero() && number.Sign() < 0 {
		moved = number
	}
	b.Value(row.Type{Kind: row.Number}, row.Value{Text: moved.String()})
}

// addSingle moves a number to the nearest float of 32 bits, where those have all their digits.
func addSingle(b *row.Builder, field []byte) {
	var space [32]byte
	number, err := strconv.ParseFloat(string(row.AppendFieldText(space[:0], field)), 32)
	if err != nil || math.Abs(number) < 1e-37 {
		b.AddField(field)
		return
	}
	b.Float64(number)
}
