// Package rules says when two unlike values count as equal: trimmed, translated, in another zone, or near enough.
//
// A Rule is what the config says. Bind turns a column's rules into a Column for each side.
package rules

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"sverka/internal/row"
)

// Name is a rule's key in the config.
type Name string

// The rules.
const (
	NullValues        Name = "null_values"
	StripNUL          Name = "strip_nul"
	Trim              Name = "trim"
	IgnoreCase        Name = "ignore_case"
	Map               Name = "map"
	Unit              Name = "unit"
	Timezone          Name = "timezone"
	Tolerance         Name = "tolerance"
	RelativeTolerance Name = "relative_tolerance"
)

// Names lists all rules, in the order in which they are shown.
var Names = []Name{NullValues, StripNUL, Trim, IgnoreCase, Map, Unit, Timezone, Tolerance, RelativeTolerance}

// TypeNames lists the types that rules can be given for.
var TypeNames = []string{"text", "number", "float", "date", "timestamp", "time"}

// TypeName returns the one of TypeNames that a kind belongs to, or "".
func TypeName(kind row.Kind) string {
	switch kind {
	case row.Text, row.Char:
		return "text"
	case row.Float32, row.Float64:
		return "float"
	case row.Timestamp, row.Instant:
		return "timestamp"
	case row.Number, row.Date, row.Time:
		return string(kind)
	default:
		return ""
	}
}

// Rule is one rule as the config spells it.
type Rule struct {
	Name         Name
	Setting      string        `json:",omitempty"` // of all but the two below
	Values       []string      `json:",omitempty"` // of NullValues
	Translations []Translation `json:",omitempty"` // of Map
	Line         int           `json:"-"`
}

// Translation is one pair of a map: a value of the source, and what stands for it on the target.
type Translation struct{ From, To row.Value }

// Check refuses a setting that no column could take.
func (r Rule) Check() error {
	var err error
	switch r.Name {
	case StripNUL, Trim, IgnoreCase:
		_, err = parseSwitch(r.Setting)
	case Unit:
		_, err = parseUnit(r.Setting)
	case Timezone:
		_, err = parseZone(r.Setting)
	case Tolerance:
		_, err = parseTolerance(r.Setting)
	case RelativeTolerance:
		_, err = parseRatio(r.Setting)
	case NullValues, Map:
	}
	if err != nil {
		return fmt.Errorf("%s %w, not %.60q", r.Name, err, r.Setting)
	}
	return nil
}

// settingError says what a setting must be.
type settingError string

func (e settingError) Error() string { return "must be " + string(e) }

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, settingError("true or false")
}

// parseUnit returns how many digits of a second the unit has.
func parseUnit(text string) (int32, error) {
	digits, known := map[string]int32{"s": 0, "ms": 3, "us": 6, "ns": 9}[text]
	if !known {
		return 0, settingError("s, ms, us or ns")
	}
	return digits, nil
}

// parseZone refuses Local, which the two sides might not agree on.
func parseZone(text string) (*time.Location, error) {
	fixed, err := time.Parse("-07:00", text)
	if err == nil {
		_, offset := fixed.Zone()
		return time.FixedZone(text, offset), nil
	}
	zone, err := time.LoadLocation(text)
	if err != nil || text == "Local" || text == "localtime" {
		return nil, settingError(`a known zone, such as Europe/Berlin, UTC or "+03:00"`)
	}
	return zone, nil
}

// distance is a tolerance: a plain number, or a time in seconds.
type distance struct {
	size   decimal.Decimal
	isTime bool
}

func parseTolerance(text string) (distance, error) {
	size, ok := parseSize(text)
	if ok {
		return distance{size: size}, nil
	}
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(strings.TrimSpace(number), 10, 16)
		duration = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || duration < 0 {
		return distance{}, settingError("a number such as 0.005, or a time such as 1ms, 2s, 1h30m or 1d, and at least 0")
	}
	return distance{size: decimal.New(int64(duration), -9), isTime: true}, nil
}

func parseRatio(text string) (decimal.Decimal, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	ratio, ok := parseSize(strings.TrimSpace(number))
	if isPercent {
		ratio = ratio.Shift(-2)
	}
	if !ok || ratio.Cmp(decimal.New(1, 0)) >= 0 {
		return ratio, settingError("a share from 0 to below 1, such as 1e-6 or 0.1%")
	}
	return ratio, nil
}

// maxExponent bounds the numbers that are calculated with, since 1e999999999 would fill the memory.
const maxExponent = 20_000

func isModest(n decimal.Decimal) bool {
	return -maxExponent <= n.Exponent() && n.Exponent() <= maxExponent
}

// parseSize reads a number that is at least 0.
func parseSize(text string) (decimal.Decimal, bool) {
	size, err := decimal.NewFromString(text)
	return size, err == nil && size.Sign() >= 0 && isModest(size)
}

// IsTolerance reports whether the rule is one of the two tolerances.
func (r Rule) IsTolerance() bool { return r.Name == Tolerance || r.Name == RelativeTolerance }

// isOn is false for the zero Rule, and for one that only takes an earlier one back, such as trim: false.
func (r Rule) isOn() bool {
	switch r.Name {
	case StripNUL, Trim, IgnoreCase:
		on, _ := parseSwitch(r.Setting)
		return on
	case Tolerance:
		far, _ := parseTolerance(r.Setting)
		return far.size.Sign() > 0
	case RelativeTolerance:
		ratio, _ := parseRatio(r.Setting)
		return ratio.Sign() > 0
	default:
		return r.Setting != "" || len(r.Values) > 0 || len(r.Translations) > 0
	}
}

// String is the rule as a summary shows it.
func (r Rule) String() string {
	var parts []string
	switch r.Name {
	case StripNUL, Trim, IgnoreCase:
		return string(r.Name)
	case NullValues:
		for _, value := range r.Values {
			parts = append(parts, strconv.Quote(value))
		}
	case Map:
		for _, t := range r.Translations {
			parts = append(parts, quote(t.From)+" to "+quote(t.To))
		}
	default:
		return string(r.Name) + " " + r.Setting
	}
	return string(r.Name) + " [" + strings.Join(parts, ", ") + "]"
}

func quote(v row.Value) string {
	if v.Null {
		return "NULL"
	}
	return strconv.Quote(v.Text)
}
