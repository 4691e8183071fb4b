package protocol

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A row that differs crosses the wire as four items, so plain items, whose fields are all text, are written and read by hand.
// Anything else is left to the library. BenchmarkHandWrittenJSON says what that gains.

// textFields returns the fields that a plain item has, in the order of textNames.
func (i *Item) textFields() [len(textNames)]*string {
	return [...]*string{(*string)(&i.UID), (*string)(&i.Version), &i.BodyHash, &i.Label, &i.Stamp, (*string)(&i.Columns)}
}

var textNames = [...]string{`"uid":`, `"version":`, `"body_hash":`, `"label":`, `"stamp":`, `"columns":`}

func (i *Item) isPlain() bool {
	return i.UID != "" && !i.Elsewhere && !i.Outside && !i.Foreign && !i.Marked && i.Verdict == ""
}

// AppendItems appends a list of items as JSON. Invalid UTF-8 is replaced.
func AppendItems(text []byte, items []Item) ([]byte, error) {
	text = append(text, '[')
	for i := range items {
		item := &items[i]
		if i > 0 {
			text = append(text, ',')
		}
		if !item.isPlain() {
			encoded, err := json.Marshal(item, jsontext.AllowInvalidUTF8(true))
			if err != nil {
				return nil, err
			}
			text = append(text, encoded...)
			continue
		}
		separator := byte('{')
		for n, field := range item.textFields() {
			if *field != "" {
				text = append(append(text, separator), textNames[n]...)
				text, _ = jsontext.AppendQuote(text, *field) // its only error is the replacement
				separator = ','
			}
		}
		text = append(text, '}')
	}
	return append(text, ']'), nil
}

// ParsePlainItems reads the list at the start of data if it has up to most plain items, written without spaces or escapes.
// It does not check that the text is valid JSON: the caller must.
// The items' fields share one string.
func ParsePlainItems(data []byte, most int) (items []Item, ok bool) {
	if !bytes.HasPrefix(data, []byte("[{")) {
		return nil, false
	}
	text := string(data[:bytes.IndexByte(data, ']')+1]) // a list with a bracket in some field is left to the library
	items = make([]Item, 0, min(strings.Count(text, "{"), most))
	for len(items) < most && len(text) > 1 && text[1] == '{' {
		items = append(items, Item{})
		text, ok = items[len(items)-1].parsePlain(text[1:])
		if !ok || len(text) == 0 {
			return nil, false
		}
		if text[0] == ']' {
			return items, true
		}
	}
	return nil, false
}

// parsePlain reads the object at the start of text, and returns what follows it.
func (i *Item) parsePlain(text string) (rest string, ok bool) {
	for n, field := range i.textFields() {
		name := textNames[n]
		if len(text) < len(name)+2 || text[1:1+len(name)] != name || text[1+len(name)] != '"' {
			continue
		}
		text = text[len(name)+2:]
		end := strings.IndexByte(text, '"')
		if end < 0 || end+1 == len(text) || strings.IndexByte(text[:end], '\\') >= 0 {
			return "", false
		}
		*field = text[:end]
		text = text[end+1:]
		if text[0] == '}' {
			return text[1:], true
		}
	}
	return "", false
}
