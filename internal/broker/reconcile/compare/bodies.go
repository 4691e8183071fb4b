package compare

import (
	"bytes"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/protocol"
)

// A parsed value takes some fifty times its text, and a path repeats every name above it.
const (
	maxBodyTokens = 500_000
	maxPathBytes  = 8 << 20 // of all paths together
)

// absent stands for a place that a body lacks, which is not the same as null.
type absent struct{}

// Bodies lists the places where two bodies differ, ordered by path. An empty body is an object that the side
// lacks; against it, each field of the other is one entry. Bodies too large to take apart are compared as text.
func Bodies(source, target []byte) ([]protocol.FieldDiff, error) {
	if hasTooManyTokens(source) || hasTooManyTokens(target) {
		return asText(source, target), nil
	}
	a, err := parseBody(source)
	if err != nil {
		return nil, err
	}
	b, err := parseBody(target)
	if err != nil {
		return nil, err
	}
	if fields, ok := a.(map[string]any); ok && len(fields) > 0 && len(target) == 0 {
		b = map[string]any{}
	}
	if fields, ok := b.(map[string]any); ok && len(fields) > 0 && len(source) == 0 {
		a = map[string]any{}
	}
	d := differ{found: []protocol.FieldDiff{}}
	d.compare(nil, a, b)
	if d.pathBytes > maxPathBytes {
		return asText(source, target), nil
	}
	return d.found, d.err
}

func hasTooManyTokens(body []byte) bool {
	if len(body) <= maxBodyTokens {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxBodyTokens + 1 {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// asText returns one entry with both bodies whole, unless they are the same bytes.
func asText(source, target []byte) []protocol.FieldDiff {
	if bytes.Equal(source, target) {
		return []protocol.FieldDiff{}
	}
	var whole protocol.FieldDiff
	if len(source) > 0 {
		whole.Source = source
	}
	if len(target) > 0 {
		whole.Target = target
	}
	return []protocol.FieldDiff{whole}
}

func parseBody(body []byte) (value any, err error) {
	if len(body) == 0 {
		return absent{}, nil
	}
	decoder := jsonv1.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("read a stored body: %w", err)
	}
	return value, nil
}

type differ struct {
	found     []protocol.FieldDiff
	pathBytes int
	err       error
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (d *differ) compare(path []byte, source, target any) {
	if d.pathBytes > maxPathBytes {
		return
	}
	switch a := source.(type) {
	case map[string]any:
		if b, ok := target.(map[string]any); ok {
			names := maps.Clone(a)
			maps.Copy(names, b)
			for _, name := range slices.Sorted(maps.Keys(names)) {
				d.compare(append(path, "/"+pointerEscapes.Replace(name)...), member(a, name), member(b, name))
			}
			return
		}
	case []any:
		if b, ok := target.([]any); ok {
			for i := range max(len(a), len(b)) {
				d.compare(append(path, "/"+strconv.Itoa(i)...), element(a, i), element(b, i))
			}
			return
		}
	case jsonv1.Number:
		if b, ok := target.(jsonv1.Number); ok && sameNumber(a, b) {
			return
		}
	default:
		if source == target {
			return
		}
	}
	d.pathBytes += len(path)
	d.found = append(d.found, protocol.FieldDiff{Path: string(path), Source: d.encode(source), Target: d.encode(target)})
}

func (d *differ) encode(value any) jsontext.Value {
	if value == (absent{}) {
		return nil
	}
	encoded, err := jsonv1.Marshal(value)
	if err != nil {
		d.err = fmt.Errorf("encode a difference: %w", err)
	}
	return encoded
}

func member(object map[string]any, name string) any {
	if value, ok := object[name]; ok {
		return value
	}
	return absent{}
}

func element(array []any, i int) any {
	if i < len(array) {
		return array[i]
	}
	return absent{}
}

// sameNumber compares exactly: 1.50 is 1.5, and integers beyond a double's precision stay apart.
func sameNumber(a, b jsonv1.Number) bool {
	x := exact(a)
	y := exact(b)
	return a == b || x != nil && y != nil && x.Cmp(y) == 0
}

// exact returns nil for a number so long, or with such an exponent, that expanding it would take real time.
func exact(n jsonv1.Number) *big.Rat {
	const mostDigits = 1000
	const mostExponent = len("e+999")
	if at := strings.IndexAny(string(n), "eE"); len(n) > mostDigits || at >= 0 && len(n)-at > mostExponent {
		return nil
	}
	value, _ := new(big.Rat).SetString(string(n))
	return value
}
