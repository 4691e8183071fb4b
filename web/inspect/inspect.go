// Package inspect lays two values side by side so that every difference between them can be seen.
package inspect

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Type is a JSON value's sort, with the cases that would otherwise all look like nothing.
type Type string

// The types.
const (
	Absent  Type = "absent"
	Null    Type = "null"
	Empty   Type = "empty"
	String  Type = "string"
	Number  Type = "number"
	Boolean Type = "boolean"
	Nested  Type = "nested"
)

// Value is one side of a field. Absent, Null and Empty have no runs.
type Value struct {
	Type Type
	Runs []Run
}

// Run is a stretch of a value that is drawn in one way.
type Run struct {
	Text string
	// Sign says that Text stands for something invisible, or for a stretch that was left out.
	Sign bool
	// Changed says that the other side has something else here.
	Changed bool
}

// A long value is cut to contextRunes on each side of a difference, and a long difference to endRunes at each of its ends.
const (
	contextRunes = 120
	endRunes     = 1000
)

// Compare reads two JSON values, either of which may be absent, and marks where they part.
func Compare(source, target jsontext.Value) (Value, Value) {
	sourceType, a := read(source)
	targetType, b := read(target)
	if len(a) == 0 || len(b) == 0 {
		return Value{sourceType, plain(a)}, Value{targetType, plain(b)}
	}
	inSource, inTarget := differences(a, b)
	return Value{sourceType, runs(a, inSource, true)}, Value{targetType, runs(b, inTarget, true)}
}

// Reveal splits one text into runs, with signs for what cannot be seen.
func Reveal(text string) []Run { return plain([]rune(text)) }

func plain(text []rune) []Run { return runs(text, []stretch{{0, len(text)}}, false) }

func read(raw jsontext.Value) (Type, []rune) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 {
		return Absent, nil
	}
	switch raw[0] {
	case 'n':
		return Null, nil
	case 't', 'f':
		return Boolean, bytes.Runes(raw)
	case '{', '[':
		return Nested, bytes.Runes(raw)
	case '"':
		var text string
		if json.Unmarshal(raw, &text, jsontext.AllowInvalidUTF8(true)) != nil {
			return String, bytes.Runes(raw)
		}
		if text == "" {
			return Empty, nil
		}
		return String, []rune(text)
	}
	return Number, bytes.Runes(raw)
}

// runs draws text around the stretches, which are in order, and marks them if changed.
func runs(text []rune, stretches []stretch, changed bool) []Run {
	var all []Run
	add := func(run Run) {
		if n := len(all) - 1; n >= 0 && all[n].Sign == run.Sign && all[n].Changed == run.Changed {
			all[n].Text += run.Text
			return
		}
		all = append(all, run)
	}
	drawn := 0
	draw := func(from, to int, changed bool) {
		if from > drawn {
			add(Run{Text: "…", Sign: true})
		}
		for i := max(from, drawn); i < to; i++ {
			run := Run{Text: string(text[i]), Changed: changed}
			if sign := signAt(text, i); sign != "" {
				run.Text = sign
				run.Sign = true
			}
			add(run)
		}
		drawn = max(drawn, to)
	}
	for i, s := range stretches {
		next := len(text)
		if i+1 < len(stretches) {
			next = stretches[i+1].from
		}
		draw(s.from-contextRunes, s.from, false)
		draw(s.from, min(s.from+endRunes, s.to), changed)
		draw(s.to-endRunes, s.to, changed)
		draw(s.to, min(s.to+contextRunes, next), false)
	}
	draw(len(text), len(text), false)
	return all
}

// signAt is what to draw for a character that would not be seen. A lone space between two words is seen.
func signAt(text []rune, i int) string {
	switch r := text[i]; {
	case r == ' ' && (i == 0 || i == len(text)-1 || unicode.IsSpace(text[i-1]) || unicode.IsSpace(text[i+1])):
		return "␣"
	case r == '\t':
		return "⇥"
	case r == '\n':
		return "↵"
	case !unicode.IsPrint(r) || unicode.Is(unicode.Mn, r):
		return fmt.Sprintf("‹U+%04X›", r)
	}
	return ""
}
