package pattern

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"sverka/internal/protocol"
)

func textPattern(pair Pair) Pattern {
	source := pair.Source.Text
	target := pair.Target.Text
	switch {
	case strings.TrimSpace(source) == strings.TrimSpace(target):
		return Pattern{Kind: protocol.PatternWhitespace, Detail: protocol.Messagef("white space at the ends differs"), Rule: "trim: true"}
	case without(source, "\r") == without(target, "\r"):
		return Pattern{Kind: protocol.PatternWhitespace, Detail: protocol.Messagef("the line endings differ")}
	case strings.Join(strings.Fields(source), "") == strings.Join(strings.Fields(target), ""):
		return Pattern{Kind: protocol.PatternWhitespace, Detail: protocol.Messagef("white space inside the text differs")}
	case utf8.ValidString(source) && utf8.ValidString(target) && strings.EqualFold(source, target):
		return Pattern{Kind: protocol.PatternCase, Detail: protocol.Messagef("the letter case differs"), Rule: "ignore_case: true"}
	case without(source, "\x00") == without(target, "\x00"):
		return Pattern{Kind: protocol.PatternEncoding, Detail: protocol.Messagef("one side lacks the NUL characters"), Rule: "strip_nul: true"}
	case norm.NFC.String(source) == norm.NFC.String(target):
		return Pattern{Kind: protocol.PatternEncoding, Detail: protocol.Messagef("the Unicode normal forms differ")}
	}
	if how := garbling(source, target); how != "" {
		return Pattern{Kind: protocol.PatternEncoding, Detail: onSide(protocol.Target, how)}
	}
	if how := garbling(target, source); how != "" {
		return Pattern{Kind: protocol.PatternEncoding, Detail: onSide(protocol.Source, how)}
	}
	return Pattern{}
}

func without(text, unwanted string) string { return strings.ReplaceAll(text, unwanted, "") }

func onSide(side protocol.Side, what string) string {
	if side == protocol.Source {
		return protocol.Messagef("%s, in the source's copy", what)
	}
	return protocol.Messagef("%s, in the target's copy", what)
}

// codePages are those that text is most often misread in.
var codePages = []struct {
	name  string
	codes *charmap.Charmap
}{
	{"Windows-1252", charmap.Windows1252},
	{"Latin-1", charmap.ISO8859_1},
	{"Windows-1251", charmap.Windows1251},
}

// garbling says how good became bad, or returns "".
func garbling(good, bad string) string {
	if isASCII(good) {
		return ""
	}
	for _, misread := range codePages {
		stored := encode(misread.codes, bad)
		if stored == good {
			return protocol.Messagef("%s read as %s", "UTF-8", misread.name)
		}
		if stored != "" && stored == encode(charmap.Windows1251, good) {
			return protocol.Messagef("%s read as %s", "Windows-1251", misread.name)
		}
	}
	if isReplaced(good, bad) {
		return protocol.Messagef("characters outside ASCII replaced")
	}
	return ""
}

// encode returns the bytes that a code page reads as the text, or "" if there are none.
// A control character stands for the byte of its number, as it does where the code page has a gap.
func encode(codes *charmap.Charmap, text string) string {
	var encoded []byte
	for _, r := range text {
		code, ok := codes.EncodeRune(r)
		if !ok && unicode.IsControl(r) && codes.DecodeByte(byte(r)) == utf8.RuneError {
			code = byte(r)
		} else if !ok {
			return ""
		}
		encoded = append(encoded, code)
	}
	return string(encoded)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// isReplaced reports whether bad is good with a mark of loss for some of its characters outside ASCII, or for each of their bytes.
func isReplaced(good, bad string) bool {
	isMark := func(r rune) bool { return r == '?' || r == utf8.RuneError }
	stands := func(g, b rune) bool { return g == b || g > unicode.MaxASCII && isMark(b) }
	if slices.EqualFunc([]rune(good), []rune(bad), stands) {
		return true
	}
	return slices.EqualFunc([]byte(good), []rune(bad), func(g byte, b rune) bool { return stands(rune(g), b) })
}

// findCutTexts claims the texts of which the target has only the beginning, if they are of one length.
func (s *search) findCutTexts() {
	for length, pairs := range s.cutLengths(utf8.RuneCountInString) {
		s.claim(pairs, Pattern{Kind: protocol.PatternTruncation, Detail: onSide(protocol.Target, protocol.Messagef("cut to %d characters", length))})
	}
	for length, pairs := range s.cutLengths(func(text string) int { return len(text) }) {
		s.claim(pairs, Pattern{Kind: protocol.PatternTruncation, Detail: onSide(protocol.Target, protocol.Messagef("cut to %d bytes", length))})
	}
}

func (s *search) cutLengths(lengthOf func(string) int) map[int][]int {
	byLength := map[int][]int{}
	for _, i := range s.unclaimed() {
		target := s.pairs[i].Target.Text
		if target != "" && strings.HasPrefix(s.pairs[i].Source.Text, target) {
			byLength[lengthOf(target)] = append(byLength[lengthOf(target)], i)
		}
	}
	standing := map[int][]int{}
	for _, length := range standingOut(byLength, min(leastRows, len(s.pairs))) {
		standing[length] = byLength[length]
	}
	return standing
}
