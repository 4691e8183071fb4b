package reconcile

import (
	"bytes"
	"slices"
	"strings"

	"sverka/internal/protocol"
)

// A packed item is its six fields, each ended by a NUL, which no field can hold. The uid comes first,
// so packed items sort by uid as plain strings, and a list of millions costs little more than its text.
const itemFields = 6

// packItems gives the stored form of a chunk of a list.
func packItems(items []protocol.Item) []byte {
	size := itemFields * len(items)
	for _, it := range items {
		size += len(it.UID) + len(it.Version) + len(it.BodyHash) + len(it.Stamp) + len(it.Label)
	}
	packed := make([]byte, 0, size)
	for _, it := range items {
		for _, field := range [itemFields]string{string(it.UID), string(it.Version), protocol.NormalHash(it.BodyHash), it.Stamp, it.Label, placeOf(it)} {
			packed = append(append(packed, field...), 0)
		}
	}
	return packed
}

// Where a rechecked object lies, when it is not simply in the partition. These values are stored.
const (
	placeElsewhere = "y" // another partition answers for it
	placeOutside   = "o" // the side's filter leaves it out
	placeForeign   = "f" // likewise, and it may be another's object with the same uid
)

func placeOf(it protocol.Item) string {
	switch {
	case it.Foreign:
		return placeForeign
	case it.Outside:
		return placeOutside
	case it.Elsewhere:
		return placeElsewhere
	}
	return ""
}

// list is packed items in the order of their uids.
type list []string

// unpackList joins chunks into a list.
func unpackList(chunks []string) list {
	ends := 0
	for _, chunk := range chunks {
		ends += strings.Count(chunk, "\x00")
	}
	l := make(list, 0, ends/itemFields)
	for _, chunk := range chunks {
		for chunk != "" {
			end := 0
			for range itemFields {
				end += strings.IndexByte(chunk[end:], 0) + 1
			}
			l, chunk = append(l, chunk[:end]), chunk[end:]
		}
	}
	slices.Sort(l)
	return l
}

// item is what one side says of one object. The zero value is an object that the side lacks.
type item struct {
	uid, version, hash, stamp, label string
	place                            string
}

func (it item) present() bool { return it.uid != "" }

// inScope says that the side has the object, and that its filter admits it.
func (it item) inScope() bool {
	return it.present() && it.place != placeOutside && it.place != placeForeign
}

func (l list) uid(i int) string { return l[i][:strings.IndexByte(l[i], 0)] }

func (l list) item(i int) (it item) {
	rest := l[i]
	for _, field := range [itemFields]*string{&it.uid, &it.version, &it.hash, &it.stamp, &it.label, &it.place} {
		end := strings.IndexByte(rest, 0)
		*field, rest = rest[:end], rest[end+1:]
	}
	return it
}

// copies gives the items with the uid.
func (l list) copies(uid string) list {
	i, _ := slices.BinarySearch(l, uid) // a packed item sorts just after its bare uid
	same, _ := l[i:].cut(uid)
	return same
}

// find gives the first item with the uid.
func (l list) find(uid string) item {
	if same := l.copies(uid); len(same) > 0 {
		return same.item(0)
	}
	return item{}
}

// cut splits off the leading items that have the uid.
func (l list) cut(uid string) (same, rest list) {
	n := 0
	for n < len(l) && l.uid(n) == uid {
		n++
	}
	return l[:n], l[n:]
}

func packUIDs(uids []string) []byte {
	var packed bytes.Buffer
	for _, uid := range uids {
		packed.WriteString(uid)
		packed.WriteByte(0)
	}
	return packed.Bytes()
}

func unpackUIDs(packed string) []string {
	uids := strings.Split(packed, "\x00")
	return uids[:len(uids)-1]
}

// pair holds one thing for each side.
type pair[T any] struct {
	Source T `json:"source,omitzero"`
	Target T `json:"target,omitzero"`
}

var bothSides = [2]protocol.Side{protocol.Source, protocol.Target}

func (p *pair[T]) of(side protocol.Side) *T {
	if side == protocol.Source {
		return &p.Source
	}
	return &p.Target
}
