package daycheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sverka/internal/protocol"
)

// The checks that look inside a file.
const (
	checkDate   = "date"
	checkKey    = "key"
	checkUnique = "unique"
)

// findings keeps the first fault of each check and counts the rest, so that a wholly wrong file makes a short report.
type findings []finding

type finding struct {
	check    string
	position int64 // 0 for the file as a whole
	message  string
	more     int
}

// add calls describe only for a check's first fault.
func (f *findings) add(check string, position int64, describe func() string) {
	if i := slices.IndexFunc(*f, func(known finding) bool { return known.check == check }); i >= 0 {
		(*f)[i].more++
		return
	}
	*f = append(*f, finding{check: check, position: position, message: describe()})
}

func (f findings) problems(location, unit string) []protocol.PartProblem {
	var problems []protocol.PartProblem
	for _, found := range f {
		message := place(location, unit, found.position) + ": " + found.message
		if found.more > 0 {
			message += fmt.Sprintf(" (and %d more)", found.more)
		}
		problems = append(problems, protocol.PartProblem{Check: found.check, Message: printable(message)})
	}
	return problems
}

// place names a line or a row of a file or, at position 0, the file.
func place(location, unit string, position int64) string {
	if position == 0 {
		return location
	}
	return fmt.Sprintf("%s, %s %d", location, unit, position)
}

// quote shows a value from a file, cut short if it is long.
func quote(value string) string {
	const longest = 80
	if runes := []rune(value); len(runes) > longest {
		value = string(runes[:longest]) + "…"
	}
	return strconv.Quote(value)
}

// printable keeps a file's bytes from steering a terminal, or from being refused by the broker.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
