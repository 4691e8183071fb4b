package display

import (
	"strconv"
	"strings"
	"time"

	"sverka/internal/protocol"
)

// suggestion joins the rules of a column's patterns into one line of a config, since YAML takes each key only once.
// It returns "" if no pattern has a rule.
func suggestion(patterns []protocol.Pattern) string {
	var column string
	var names []string
	values := map[string]string{}
	for _, pattern := range patterns {
		at := strings.LastIndex(pattern.Rule, ": {")
		if at < 0 {
			continue
		}
		column = pattern.Rule[:at]
		name, value, _ := strings.Cut(strings.Trim(pattern.Rule[at+2:], "{}"), ": ")
		if earlier, seen := values[name]; seen {
			value = coverBoth(name, earlier, value)
		} else {
			names = append(names, name)
		}
		values[name] = value
	}
	if len(names) == 0 {
		return ""
	}
	settings := make([]string, len(names))
	for i, name := range names {
		settings[i] = name + ": " + values[name]
	}
	line := column + ": {" + strings.Join(settings, ", ") + "}"
	if values["timezone"] == unknownZone {
		line += "  # name the zone, such as Europe/Berlin: its offset varies"
	}
	return line
}

// unknownZone stands for a zone with several offsets. Many have the same ones, so only the user can name it.
const unknownZone = "ZONE"

// coverBoth returns the value of a rule that forgives what two of its values do.
func coverBoth(rule, a, b string) string {
	switch {
	case a == b:
		return a
	case rule == "timezone":
		return unknownZone
	case rule == "null_values":
		return strings.TrimSuffix(a, "]") + ", " + strings.TrimPrefix(b, "[")
	case sizeOf(a) < sizeOf(b):
		return b
	}
	return a
}

// sizeOf reads a tolerance, which is a number or a time.
func sizeOf(tolerance string) float64 {
	if span, err := time.ParseDuration(tolerance); err == nil {
		return span.Seconds()
	}
	size, _ := strconv.ParseFloat(tolerance, 64)
	return size
}
