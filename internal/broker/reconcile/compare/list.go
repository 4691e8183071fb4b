package compare

import (
	"slices"
	"strings"

	"sverka/internal/protocol"
)

// A packed item is its six fields, each ended by a NUL, which no field can hold. The uid comes first,
// so packed items sort by uid as plain strings, and a list costs little more than its text.
const itemFields = 6

// Pack returns the stored form of items, in their order.
func Pack(items []protocol.Item) string {
	size := (itemFields + placeBytes) * len(items)
	for i := range items {
		item := &items[i]
		size += len(item.UID) + len(item.Version) + len(item.BodyHash) + len(item.Stamp) + len(item.Label) + len(item.Columns)
	}
	packed := make([]byte, 0, size)
	for i := range items {
		item := &items[i]
		packed = append(append(packed, item.UID...), 0)
		packed = append(append(packed, item.Version...), 0)
		packed = append(append(packed, protocol.NormalHash(item.BodyHash)...), 0)
		packed = append(append(packed, item.Stamp...), 0)
		packed = append(append(packed, item.Label...), 0)
		packed = append(appendPlace(packed, item), 0)
	}
	return string(packed)
}

// List is packed items in the order of their uids.
type List []string

// Unpack joins packed chunks into a list.
func Unpack(chunks ...string) List {
	fields := 0
	for _, chunk := range chunks {
		fields += strings.Count(chunk, "\x00")
	}
	list := make(List, 0, fields/itemFields)
	for _, chunk := range chunks {
		for chunk != "" {
			end := 0
			for range itemFields {
				end += fieldLength(chunk[end:]) + 1
			}
			list = append(list, chunk[:end])
			chunk = chunk[end:]
		}
	}
	list.sort()
	return list
}

// fieldLength measures the field at the start of packed text. Most fields are empty.
func fieldLength(packed string) int {
	if packed[0] == 0 {
		return 0
	}
	return strings.IndexByte(packed, 0)
}

func (l List) uid(i int) string { return l[i][:strings.IndexByte(l[i], 0)] }

func (l List) item(i int) Item {
	var item Item
	rest := l[i]
	for _, field := range [itemFields]*string{&item.UID, &item.Version, &item.Hash, &item.Stamp, &item.Label, &item.Place} {
		end := fieldLength(rest)
		*field = rest[:end]
		rest = rest[end+1:]
	}
	if item.Place == "" {
		return item
	}
	marked, columns, _ := strings.Cut(item.Place, ",")
	item.Place, item.Verdict = cutMark(marked)
	item.Columns = protocol.ColumnSet(columns)
	return item
}

// first returns the first item, or the zero one if the list is empty.
func (l List) first() Item {
	if len(l) == 0 {
		return Item{}
	}
	return l.item(0)
}

// from returns the items from the uid on.
func (l List) from(uid string) List {
	start, _ := slices.BinarySearch(l, uid) // a packed item sorts just after its bare uid
	return l[start:]
}

// leading returns the items at the start of the list that have the uid.
func (l List) leading(uid string) List {
	n := 0
	for l[n:].beginsWith(uid) {
		n++
	}
	return l[:n]
}

func (l List) beginsWith(uid string) bool {
	return len(l) > 0 && len(l[0]) > len(uid) && l[0][len(uid)] == 0 && strings.HasPrefix(l[0], uid)
}

// Find returns the first item with the uid, or the zero one.
func (l List) Find(uid string) Item { return l.from(uid).leading(uid).first() }

// next is Find for a walk through uids in order: it drops the items up to the uid from the list.
func (l *List) next(uid string) Item {
	for len(*l) > 0 && (*l)[0] < uid {
		*l = (*l)[1:]
	}
	if !l.beginsWith(uid) {
		return Item{}
	}
	return l.item(0)
}

// AnyInScope says whether the side's filter admits some item of the list.
func (l List) AnyInScope() bool {
	for i := range l {
		if l.item(i).InScope() {
			return true
		}
	}
	return false
}

// Split returns the items up to the end of the range, and those past it.
func (l List) Split(r Range) (within, past List) {
	if r.IsLast() {
		return l, nil
	}
	past = l.from(r.Next().First)
	return l[:len(l)-len(past)], past
}

// Block is a stretch of a sorted list, packed. Lists are stored in blocks, so that the items of a range of uids can be
// read without the others: they all lie in blocks that begin no later than the range ends.
type Block struct {
	FirstUID string
	Packed   string
}

// maxBlockBytes lets two blocks share one of PostgreSQL's pages. A longer item is a block of its own.
const maxBlockBytes = 4000

// Blocks cuts the list into blocks of at most so many items.
func (l List) Blocks(items int) []Block {
	var blocks []Block
	for len(l) > 0 {
		n := 1
		for size := len(l[0]); n < min(items, len(l)) && size+len(l[n]) <= maxBlockBytes; n++ {
			size += len(l[n])
		}
		block := Block{Packed: strings.Join(l[:n], "")}
		block.FirstUID = List{block.Packed}.uid(0)
		blocks = append(blocks, block)
		l = l[n:]
	}
	return blocks
}

// Range is the uids from First to Last, in the order of their bytes. An empty Last is no bound, so the zero value is all uids.
type Range struct {
	First string `json:"first,omitempty"`
	Last  string `json:"last,omitempty"`
}

// IsAll says that the range has every uid.
func (r Range) IsAll() bool { return r == Range{} }

// IsLast says that no uid lies past the range.
func (r Range) IsLast() bool { return r.Last == "" }

// Has says whether the uid lies in the range.
func (r Range) Has(uid string) bool { return r.First <= uid && (r.IsLast() || uid <= r.Last) }

// Next returns all the uids past a range that is not the last. No uid holds a NUL, so none lies between the two.
func (r Range) Next() Range { return Range{First: r.Last + "\x01"} }

// EndingBy returns the range cut short at a uid. An empty one is no bound.
func (r Range) EndingBy(last string) Range {
	if last != "" && r.Has(last) {
		r.Last = last
	}
	return r
}

// PackUIDs returns the stored form of uids.
func PackUIDs(uids []string) string {
	if len(uids) == 0 {
		return ""
	}
	return strings.Join(uids, "\x00") + "\x00"
}

// UnpackUIDs is the inverse of PackUIDs.
func UnpackUIDs(packed string) []string {
	uids := strings.Split(packed, "\x00")
	return uids[:len(uids)-1]
}
