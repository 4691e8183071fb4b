package display

import (
	"strconv"
	"strings"
	"unicode"
)

// printable spells out control characters, so that a user's text cannot move the cursor or fake a line.
func printable(text string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// maxUID is how many characters of a uid a list shows.
const maxUID = 60

// uid quotes a uid whose edges would not show, and shortens a long one.
func uid(text string) string {
	if runes := []rune(text); len(runes) > maxUID {
		text = string(runes[:maxUID-1]) + "…"
	}
	if strings.TrimSpace(text) != text {
		text = `"` + text + `"`
	}
	return printable(text)
}

// number groups thousands.
func number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// counted is a number with its noun.
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}
