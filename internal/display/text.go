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
