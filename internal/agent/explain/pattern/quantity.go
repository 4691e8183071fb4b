package pattern

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"sverka/internal/protocol"
	"sverka/internal/row"
)

// quantity is a pair of numbers or of times.
type quantity struct {
	pair     int
	source   *big.Rat
	target   *big.Rat
	gap      *big.Rat // the target less the source
	distance *big.Rat // its size
}

// findInQuantities looks for rounding first, since values that end alike are also all shifted alike by it.
func (s *search) findInQuantities(line scale) {
	var all []quantity
	for _, i := range s.unclaimed() {
		q := quantity{pair: i, source: line.parse(s.pairs[i].Source.Text), target: line.parse(s.pairs[i].Target.Text)}
		if q.source != nil && q.target != nil && q.source.Cmp(q.target) != 0 {
			q.gap = new(big.Rat).Sub(q.target, q.source)
			q.distance = new(big.Rat).Abs(q.gap)
			all = append(all, q)
		}
	}
	left := func() []quantity {
		return slices.DeleteFunc(slices.Clone(all), func(q quantity) bool { return s.found[q.pair].Kind != "" })
	}
	hasFloats := isFloat(s.column.Source) || isFloat(s.column.Target)
	if hasFloats {
		s.findPrintedFloats(line, all)
	}
	for range mostStandingOut {
		guess, pairs := s.bestRounding(line, left())
		if len(pairs) == 0 {
			break
		}
		s.claim(pairs, guess.pattern(line))
	}
	if hasFloats {
		for _, q := range left() {
			s.found[q.pair] = floatPattern(q)
		}
	}
	s.findShifts(line, left())
}

// rounding is a guess: that one side has the other's values to the nearest step, or cut down to it.
type rounding struct {
	side protocol.Side
	step step
	cut  bool
}

func (r rounding) explains(line scale, q quantity) bool {
	coarse := q.target
	fine := q.source
	if r.side == protocol.Source {
		coarse = q.source
		fine = q.target
	}
	if !new(big.Rat).Quo(coarse, r.step.size).IsInt() {
		return false
	}
	if !r.cut {
		return new(big.Rat).Add(q.distance, q.distance).Cmp(r.step.size) <= 0
	}
	if line.isTime {
		return coarse.Cmp(fine) < 0
	}
	return coarse.Cmp(fine) == -fine.Sign() // towards zero
}

// bestRounding returns the guess that explains most, and its pairs. Small noise lands on a round value now and then,
// so a guess must explain nearly all of the pairs that are less than its step apart.
func (s *search) bestRounding(line scale, quantities []quantity) (best rounding, bestPairs []int) {
	for _, by := range line.steps {
		near := slices.DeleteFunc(slices.Clone(quantities), func(q quantity) bool { return q.distance.Cmp(by.size) >= 0 })
		for _, guess := range []rounding{
			{side: protocol.Target, step: by}, {side: protocol.Source, step: by},
			{side: protocol.Target, step: by, cut: true}, {side: protocol.Source, step: by, cut: true},
		} {
			if len(near) <= len(bestPairs) {
				break
			}
			var pairs []int
			for _, q := range near {
				if guess.explains(line, q) {
					pairs = append(pairs, q.pair)
				}
			}
			least := max(min(leastRows, len(s.pairs)), standOutFactor*(len(near)-len(pairs)))
			if len(pairs) >= least && len(pairs) > len(bestPairs) {
				best = guess
				bestPairs = pairs
			}
		}
	}
	return best, bestPairs
}

// findPrintedFloats claims the floats that the target has to six significant digits, as a loader that reads MySQL's text
// leaves them. Those of one magnitude are also rounded to one step, so it claims them only if it explains more than any step.
func (s *search) findPrintedFloats(line scale, quantities []quantity) {
	var pairs []int
	for _, q := range quantities {
		if hasSixDigitsOfSource(q) {
			pairs = append(pairs, q.pair)
		}
	}
	_, byOneStep := s.bestRounding(line, quantities)
	if len(pairs) >= leastRows && len(pairs) > len(byOneStep) {
		detail := onSide(protocol.Target, protocol.Messagef("rounded to 6 significant digits"))
		s.claim(pairs, Pattern{Kind: protocol.PatternRounding, Detail: detail, Rule: "relative_tolerance: 1e-5"})
	}
}

func hasSixDigitsOfSource(q quantity) bool {
	target, _ := q.target.Float64()
	printed := strconv.FormatFloat(target, 'e', 5, 64)
	rounded := parseNumber(printed)
	if target == 0 || rounded == nil || rounded.Cmp(q.target) != 0 {
		return false
	}
	_, exponent, _ := strings.Cut(printed, "e")
	halfOfLastDigit := parseNumber("0.000005e" + exponent)
	return q.distance.Cmp(halfOfLastDigit) <= 0
}

func (r rounding) pattern(line scale) Pattern {
	if r.cut {
		detail := onSide(r.side, protocol.Messagef("cut down to a multiple of %s", r.step.name))
		return Pattern{Kind: protocol.PatternTruncation, Detail: detail, Rule: line.tolerance(r.step.size)}
	}
	half := new(big.Rat).Quo(r.step.size, big.NewRat(2, 1))
	detail := onSide(r.side, protocol.Messagef("rounded to %s", r.step.name))
	return Pattern{Kind: protocol.PatternRounding, Detail: detail, Rule: line.tolerance(half)}
}

// floatPattern finds the error of a float's last digits.
func floatPattern(q quantity) Pattern {
	source, _ := q.source.Float64()
	target, _ := q.target.Float64()
	switch {
	case math.Abs(source-target) <= 1e-14*math.Abs(source):
		return Pattern{Kind: protocol.PatternRounding, Detail: protocol.Messagef("the last digits of a float differ"), Rule: "relative_tolerance: 1e-14"}
	case float32(source) == float32(target) && math.Abs(source-target) <= 2e-7*math.Abs(source):
		return Pattern{Kind: protocol.PatternRounding, Detail: protocol.Messagef("equal as 32-bit floats"), Rule: "relative_tolerance: 2e-7"}
	}
	return Pattern{}
}

func (s *search) findShifts(line scale, quantities []quantity) {
	pairsOf := map[string][]int{}
	withGap := map[string]quantity{}
	for _, q := range quantities {
		gap := q.gap.String()
		pairsOf[gap] = append(pairsOf[gap], q.pair)
		withGap[gap] = q
	}
	for _, gap := range standingOut(pairsOf, leastRows) {
		s.claim(pairsOf[gap], s.shiftPattern(line, withGap[gap]))
	}
}

func (s *search) shiftPattern(line scale, q quantity) Pattern {
	found := Pattern{Kind: protocol.PatternShift}
	switch {
	case !line.isTime && q.gap.Sign() > 0:
		found.Detail = protocol.Messagef("%s more on the target", decimal(q.distance))
	case !line.isTime:
		found.Detail = protocol.Messagef("%s less on the target", decimal(q.distance))
	case q.gap.Sign() > 0:
		found.Detail = protocol.Messagef("%s later on the target", spellSeconds(q.distance))
	default:
		found.Detail = protocol.Messagef("%s earlier on the target", spellSeconds(q.distance))
	}
	if line.isTime {
		found.Rule = line.tolerance(q.distance)
	}
	if zone := s.zoneOf(q.gap); zone != "" {
		found.Rule = "timezone: " + zone
	}
	return found
}

// zoneOf returns the time zone in which one side's wall clock is the other's instant, or "".
func (s *search) zoneOf(gap *big.Rat) string {
	hours := new(big.Rat).Quo(gap, secondsIn(time.Hour))
	east := hours.Num().Int64()
	switch {
	case s.column.Source == row.Instant && s.column.Target == row.Timestamp:
	case s.column.Source == row.Timestamp && s.column.Target == row.Instant:
		east = -east
	default:
		return ""
	}
	if !hours.IsInt() || east < -12 || east > 14 {
		return ""
	}
	return fmt.Sprintf("Etc/GMT%+d", -east) // these names count westwards
}
