package api

import (
	"bytes"
	"cmp"
	"context"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
)

// entryWeight is the bytes that one entry of a list counts for, from decoding to storing. Its text may be only "{}".
const entryWeight = 512

// listLimits says where a value has lists or maps, and how long each may be: its field's maxItems tag, or else
// [protocol.MaxListEntries]. It is nil for a value with none, and for users' own JSON, which is never taken apart.
type listLimits struct {
	maxEntries int64 // 0 for a struct
	entry      *listLimits
	fields     map[string]*listLimits
	hasMap     bool // it is a map, or has one at some depth
}

// listLimitsOf takes a type that does not contain itself.
func listLimitsOf(t reflect.Type, tag reflect.StructTag) *listLimits {
	switch t.Kind() {
	case reflect.Pointer:
		return listLimitsOf(t.Elem(), tag)
	case reflect.Slice, reflect.Map:
		if t.Elem().Kind() == reflect.Uint8 {
			return nil
		}
		tagged, _ := strconv.ParseInt(tag.Get("maxItems"), 10, 64)
		entry := listLimitsOf(t.Elem(), "")
		hasMap := t.Kind() == reflect.Map || entry != nil && entry.hasMap
		return &listLimits{maxEntries: cmp.Or(tagged, protocol.MaxListEntries), entry: entry, hasMap: hasMap}
	case reflect.Struct:
		fields := map[string]*listLimits{}
		hasMap := false
		for _, field := range reflect.VisibleFields(t) {
			if !field.IsExported() || field.Anonymous {
				continue
			}
			if limits := listLimitsOf(field.Type, field.Tag); limits != nil {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				fields[cmp.Or(name, field.Name)] = limits
				hasMap = hasMap || limits.hasMap
			}
		}
		if len(fields) > 0 {
			return &listLimits{fields: fields, hasMap: hasMap}
		}
	}
	return nil
}

// admit counts a body's entries before any is allocated. It refuses a list at the first entry past its limit, and
// otherwise grows the call's memory to fit. What is not JSON it counts up to the fault, where the decoder will stop.
func (l *listLimits) admit(ctx context.Context, body []byte) error {
	if l == nil {
		return nil
	}
	counter := entryCounter{decoder: jsontext.NewDecoder(bytes.NewBuffer(body), anyJSON), lastBracket: int64(bytes.LastIndexByte(body, '['))}
	if err := counter.value(l); protocol.StatusOf(err) != 0 {
		return err
	}
	return admission.Request(ctx).GrowTo(ctx, admission.BodyWeight*int64(len(body))+entryWeight*counter.entries)
}

type entryCounter struct {
	decoder *jsontext.Decoder
	entries int64

	// lastBracket is where the last list may begin. Past it, only a value with a map needs to be taken apart, which
	// halves the count of a packet whose objects have no references.
	lastBracket int64
}

func (c *entryCounter) value(limits *listLimits) error {
	mayHaveEntries := limits != nil && (limits.hasMap || c.decoder.InputOffset() <= c.lastBracket)
	if !mayHaveEntries || c.decoder.PeekKind() != '[' && c.decoder.PeekKind() != '{' {
		_, err := c.decoder.ReadValue()
		return err
	}
	opening, err := c.decoder.ReadToken()
	if err != nil {
		return err
	}
	named := opening.Kind() == '{'
	for n := int64(1); c.decoder.PeekKind() != ']' && c.decoder.PeekKind() != '}'; n++ {
		inner := limits.entry
		if named {
			name, err := c.decoder.ReadToken()
			if err != nil {
				return err
			}
			if limits.fields != nil {
				inner = limits.fields[name.String()]
			}
		}
		if err := c.value(inner); err != nil {
			return err
		}
		if err := c.count(n, limits.maxEntries); err != nil {
			return err
		}
	}
	_, err = c.decoder.ReadToken()
	return err
}

// count judges the nth entry of a list, which has just been read.
func (c *entryCounter) count(n, limit int64) error {
	if limit == 0 {
		return nil
	}
	c.entries++
	switch {
	case n > limit:
		return protocol.Invalid("%s has more entries than the limit of %d; send them in several calls",
			fieldName(c.decoder.StackPointer().Parent()), limit)
	case c.entries > protocol.MaxCallEntries:
		return protocol.Invalid("the body's lists have more entries together than the limit of %d; send them in several calls",
			protocol.MaxCallEntries)
	}
	return nil
}
