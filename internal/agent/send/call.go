package send

import "sverka/internal/protocol"

// A call carries about this much. One row may be larger, and then goes alone.
const (
	callObjects = 10_000
	callBytes   = 4 << 20
	maxRowBytes = protocol.MaxBodyBytes - 2<<20
)

// call gathers the objects of one call to the broker.
type call struct {
	objects  []protocol.Object
	keys     map[protocol.ObjectKey]struct{}
	bytes    int
	position string // that of the row which was read last
}

func (c *call) hasRoom(object *protocol.Object, maxObjects int) bool {
	return len(c.objects) == 0 || len(c.objects) < maxObjects && c.bytes+len(object.Body) <= callBytes
}

// add keeps the first of two objects with one name, which the broker would refuse together. A source may have two
// such rows when it borrows the target's key; the audit reports them as duplicates.
func (c *call) add(object protocol.Object, position string) {
	if c.keys == nil {
		c.keys = map[protocol.ObjectKey]struct{}{}
	}
	c.keys[object.Key()] = struct{}{}
	if len(c.keys) == len(c.objects) {
		return // the key was there already
	}
	c.objects = append(c.objects, object)
	c.bytes += len(object.Body) + len(object.UID)
	c.position = position
}

// take empties the call. The objects that it returns are valid until the next add.
func (c *call) take() []protocol.Object {
	objects := c.objects
	c.objects = c.objects[:0]
	c.bytes = 0
	clear(c.keys)
	return objects
}
