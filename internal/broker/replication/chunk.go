package replication

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/s2"

	"sverka/internal/broker/replication/closure"
	"sverka/internal/protocol"
)

// blockSize is how much of a chunk's text is compressed as one block. Stored chunks depend on it.
// Compressing here costs a fraction of what PostgreSQL would spend on storing the text whole.
const blockSize = 64 << 10

// chunk is the objects of one call in the form that is stored. Each is the JSON that a batch will hold,
// short of its mode, its group and its closing brace, which are known only then.
type chunk struct {
	blocks          [][]byte
	roots, supplied []closure.Copy

	text    []byte // what is not in a block yet
	scratch []byte
}

// newChunk copies bodies as they came, so that every digit and escape reaches the target.
func newChunk(call *protocol.PacketCall) *chunk {
	c := &chunk{}
	for _, list := range objectLists(call) {
		copies := &c.supplied
		if list.roots {
			copies = &c.roots
		}
		*copies = slices.Grow(*copies, len(list.objects))
		for i := range list.objects {
			*copies = append(*copies, c.add(&list.objects[i]))
		}
	}
	if len(c.text) > 0 {
		c.addBlock(c.text)
	}
	return c
}

func (c *chunk) addBlock(text []byte) {
	c.scratch = s2.Encode(c.scratch[:cap(c.scratch)], text)
	c.blocks = append(c.blocks, bytes.Clone(c.scratch))
}

func (c *chunk) add(o *protocol.Object) closure.Copy {
	refs := o.Refs
	if empty := func(ref protocol.ObjectKey) bool { return !isReference(ref) }; slices.ContainsFunc(refs, empty) {
		refs = slices.DeleteFunc(slices.Clone(refs), empty)
	}
	start := len(c.text)
	b := appendKey(c.text, o.Key())
	b = appendText(append(b, `,"version":`...), string(o.Version))
	b = appendRaw(append(b, `,"body":`...), o.Body)
	b = append(b, `,"refs":[`...)
	for r, ref := range refs {
		if r > 0 {
			b = append(b, ',')
		}
		b = append(appendKey(b, ref), '}')
	}
	b = appendRaw(append(b, `],"if_match":`...), o.IfMatch)

	span := closure.Span{Offset: int32(len(c.blocks)*blockSize + start), Length: int32(len(b) - start)}
	digest := xxhash.Sum64(b[start:])
	if o.Group != "" {
		digest += xxhash.Sum64String(string(o.Group))
	}
	if o.Deleted {
		digest = ^digest // a delete is stored like a null body
	}

	c.text = b
	if len(b) >= blockSize {
		for ; len(b) >= blockSize; b = b[blockSize:] {
			c.addBlock(b[:blockSize])
		}
		c.text = append(c.text[:0], b...)
	}
	return closure.Copy{Span: span, Key: o.Key(), Digest: digest, Group: string(o.Group), Refs: refs, Deleted: o.Deleted}
}

// setCallNumber gives every copy the number of the call, which is known only under the link's lock.
func (c *chunk) setCallNumber(number int64) {
	for _, copies := range [][]closure.Copy{c.roots, c.supplied} {
		for i := range copies {
			copies[i].CallNumber = number
		}
	}
}

// appendKey opens an object with its entity and uid.
func appendKey(b []byte, key protocol.ObjectKey) []byte {
	b = appendText(append(b, `{"entity":`...), key.Entity)
	return appendText(append(b, `,"uid":`...), string(key.UID))
}

// appendText writes an empty text as null.
func appendText(b []byte, text string) []byte {
	if text == "" {
		return append(b, "null"...)
	}
	b, _ = jsontext.AppendQuote(b, text) // it fails on invalid UTF-8 alone, which validation has refused
	return b
}

func appendRaw(b, value []byte) []byte {
	if len(value) == 0 {
		return append(b, "null"...)
	}
	return append(b, value...)
}
