// Package spelling reads names, dates and numbers as people and spreadsheets write them. Where a spelling has two
// readings, it says so instead of guessing.
package spelling

import (
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Key folds what saving a file may change in a key: letter case, outer spaces, Unicode form, and a number's leading zeros.
func Key(key string) string {
	key = strings.ToLower(norm.NFKC.String(strings.TrimSpace(key)))
	if isDigits(key) {
		return strings.TrimLeft(key[:len(key)-1], "0") + key[len(key)-1:]
	}
	return key
}

// Column folds a column's name, so that "Invoice No" is invoice_no.
func Column(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

// Bool reads yes or no, in English or Russian.
func Bool(text string) (value, ok bool) {
	switch Key(text) {
	case "true", "t", "yes", "y", "1", "1.0", "да", "истина":
		return true, true
	case "false", "f", "no", "n", "0", "0.0", "нет", "ложь":
		return false, true
	}
	return false, false
}

// IsValue tells a number or a date, however spelled, from a name.
func IsValue(text string) bool {
	_, notNumber := parseNumber(text)
	_, notDate := Date(text, DayFirst, time.UTC)
	return notNumber == nil || notDate == nil
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
