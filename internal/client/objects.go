package client

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"

	"sverka/internal/compact"
	"sverka/internal/protocol"
)

// packetBody is a packet call that encodes its objects by hand, and takes their bodies on trust: the broker checks them.
type packetBody protocol.PacketCall

func (p *packetBody) encode() ([]byte, error) {
	head := protocol.PacketCall(*p)
	head.Objects = nil
	head.Roots = nil
	data, err := json.Marshal(&head)
	if err != nil {
		return nil, err
	}
	size := len(data)
	for _, list := range [][]protocol.Object{p.Objects, p.Roots} {
		for i := range list {
			size += len(list[i].Body) + len(list[i].IfMatch) + (1+len(list[i].Refs))*(len(list[i].Entity)+len(list[i].UID)+48)
		}
	}
	w := objectWriter{data: append(make([]byte, 0, size), data[:len(data)-1]...)}
	w.list("objects", p.Objects)
	w.list("roots", p.Roots)
	return append(w.data, '}'), w.err
}

type objectWriter struct {
	data []byte
	err  error
}

func (w *objectWriter) list(name string, objects []protocol.Object) {
	if len(objects) == 0 {
		return
	}
	if len(w.data) > len("{") {
		w.data = append(w.data, ',')
	}
	w.data = append(w.data, `"`+name+`":[`...)
	for i := range objects {
		w.object(&objects[i])
	}
	w.data[len(w.data)-1] = ']'
}

func (w *objectWriter) object(o *protocol.Object) {
	w.key(o.Key())
	w.raw(`,"body":`, o.Body)
	w.raw(`,"if_match":`, o.IfMatch)
	if o.Version != "" {
		w.text(`,"version":`, string(o.Version))
	}
	if o.Label != "" {
		w.text(`,"label":`, o.Label)
	}
	if o.Group != "" {
		w.text(`,"group":`, string(o.Group))
	}
	if o.Deleted {
		w.data = append(w.data, `,"deleted":true`...)
	}
	if len(o.Refs) > 0 {
		w.data = append(w.data, `,"refs":[`...)
		for _, ref := range o.Refs {
			w.key(ref)
			w.data = append(w.data, "},"...)
		}
		w.data[len(w.data)-1] = ']'
	}
	w.data = append(w.data, "},"...)
}

func (w *objectWriter) key(key protocol.ObjectKey) {
	w.text(`{"entity":`, key.Entity)
	w.text(`,"uid":`, string(key.UID))
}

func (w *objectWriter) text(name, text string) {
	data, valid := compact.AppendString(append(w.data, name...), text)
	w.data = data
	if !valid {
		w.err = fmt.Errorf("%q is not valid UTF-8", text)
	}
}

func (w *objectWriter) raw(name string, value []byte) {
	if len(value) > 0 {
		w.data = append(append(w.data, name...), value...)
	}
}

// These guess at the length of a batch's list. To count its objects first would take half as long as to decode them.
const (
	typicalObjectBytes  = 300
	typicalBatchObjects = 10_000
)

// batchAnswer is a batch that decodes the broker's own layout by hand. Its bodies are parts of the answer, not copies.
type batchAnswer protocol.Batch

func (b *batchAnswer) decode(data []byte) bool {
	head, list, found := bytes.Cut(data, []byte(`,"objects":[`))
	if !found || json.Unmarshal(append(bytes.Clone(head), '}'), (*protocol.Batch)(b)) != nil {
		return false
	}
	r := compact.NewReader(string(list))
	text := func(name string) string {
		r.Expect(name)
		text, _ := r.Text()
		return text
	}
	raw := func(name string) []byte {
		r.Expect(name)
		start, end := r.Skip()
		return list[start:end:end]
	}
	b.Objects = make([]protocol.BatchObject, 0, min(len(list)/typicalObjectBytes+1, typicalBatchObjects))
	for more := true; more; more = r.Take(",") {
		o := protocol.BatchObject{Refs: []protocol.ObjectKey{}}
		o.Entity = text(`{"entity":`)
		o.UID = protocol.Text(text(`,"uid":`))
		o.Version = protocol.Text(text(`,"version":`))
		o.Body = raw(`,"body":`)
		r.Expect(`,"refs":[`)
		for r.Take(`{"entity":`) {
			o.Refs = append(o.Refs, protocol.ObjectKey{Entity: text(""), UID: protocol.Text(text(`,"uid":`))})
			r.Expect("}")
			r.Take(",")
		}
		o.IfMatch = raw(`],"if_match":`)
		o.Mode = protocol.Mode(text(`,"mode":`))
		o.Group = text(`,"group":`)
		r.Expect("}")
		b.Objects = append(b.Objects, o)
	}
	r.Expect("]}")
	return r.Done()
}
