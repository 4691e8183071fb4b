package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
)

// entryWeight is the bytes that one entry of a list counts for, from decoding to storing. Its text may be only "{}".
const entryWeight = 512

// listLimits is how many entries a body's lists may have, by their type: the field's maxItems tag, or else
// [protocol.MaxListEntries]. Lists of one type in one body share the largest of their limits.
type listLimits map[reflect.Type]int64

func listLimitsOf(body reflect.Type) listLimits {
	limits := listLimits{}
	limits.collect(body, "", map[reflect.Type]bool{})
	return limits
}

func (l listLimits) collect(t reflect.Type, tag reflect.StructTag, seen map[reflect.Type]bool) {
	switch t.Kind() {
	case reflect.Pointer:
		l.collect(t.Elem(), tag, seen)
	case reflect.Slice, reflect.Map:
		tagged, _ := strconv.ParseInt(tag.Get("maxItems"), 10, 64)
		l[t] = max(l[t], cmp.Or(tagged, protocol.MaxListEntries))
		l.collect(t.Elem(), "", seen)
	case reflect.Struct:
		if seen[t] {
			return
		}
		seen[t] = true
		for field := range t.Fields() {
			l.collect(field.Type, field.Tag, seen)
		}
	}
}

// entryCounter sees each value of a body before the library decodes it. It stops a list at its limit, and grows
// the call's memory entry by entry. Users' own JSON is one value to it.
type entryCounter struct {
	ctx       context.Context
	share     *admission.Share
	limits    listLimits
	bodyBytes int64

	entries int64
	open    []int64 // by depth, the limit of the list or map being decoded there; 0 for a struct
}

func (l listLimits) enforce(ctx context.Context, bodyBytes int) json.Options {
	c := &entryCounter{ctx: ctx, share: admission.Request(ctx), limits: l, bodyBytes: int64(bodyBytes)}
	return json.WithUnmarshalers(json.UnmarshalFromFunc(c.visit))
}

func (c *entryCounter) visit(dec *jsontext.Decoder, target any) error {
	depth := dec.StackDepth()
	for len(c.open) <= depth {
		c.open = append(c.open, 0)
	}
	if c.open[depth] > 0 {
		if err := c.count(dec, depth); err != nil {
			return err
		}
	}
	if items, ok := target.(*[]protocol.Item); ok {
		if err := c.readPlainItems(dec, items); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	switch t := reflect.TypeOf(target).Elem(); t.Kind() {
	case reflect.Slice, reflect.Map:
		c.open = append(c.open[:depth+1], cmp.Or(c.limits[t], protocol.MaxListEntries))
	case reflect.Struct:
		c.open = append(c.open[:depth+1], 0)
	}
	return errors.ErrUnsupported // tells the library to decode the value itself
}

func (c *entryCounter) count(dec *jsontext.Decoder, depth int) error {
	kind, before := dec.StackIndex(depth)
	if kind == '{' {
		if before%2 == 0 {
			return nil // a map's key
		}
		before /= 2
	}
	if before >= c.open[depth] {
		return protocol.Invalid("%s has more entries than the limit of %d; send them in several calls",
			fieldName(dec.StackPointer().Parent()), c.open[depth])
	}
	return c.add(1)
}

// maxPlainItems bounds a list that is decoded before it is counted.
const maxPlainItems = 50_000

// readPlainItems decodes a list of items the quick way, or reads nothing and returns [errors.ErrUnsupported].
func (c *entryCounter) readPlainItems(dec *jsontext.Decoder, target *[]protocol.Item) error {
	most := min(maxPlainItems, c.limits[reflect.TypeFor[[]protocol.Item]()])
	items, ok := protocol.ParsePlainItems(bytes.TrimPrefix(dec.UnreadBuffer(), []byte(":")), int(most))
	if !ok {
		return errors.ErrUnsupported
	}
	if _, err := dec.ReadValue(); err != nil {
		return err
	}
	*target = items
	return c.add(int64(len(items)))
}

func (c *entryCounter) add(entries int64) error {
	c.entries += entries
	if c.entries > protocol.MaxCallEntries {
		return protocol.Invalid("the body's lists have more entries together than the limit of %d; send them in several calls",
			protocol.MaxCallEntries)
	}
	return c.share.GrowTo(c.ctx, admission.BodyWeight*c.bodyBytes+entryWeight*c.entries)
}
