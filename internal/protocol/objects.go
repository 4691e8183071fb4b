package protocol

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Objects is a list of objects. It decodes just as a []Object does, but faster: a fill sends millions.
type Objects []Object

// UnmarshalJSONFrom reads the usual spelling of each field itself, and leaves any other to the library.
func (list *Objects) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, (*[]Object)(list))
	}
	r := objectReader{dec: dec, entities: map[string]string{}}
	objects := Objects{}
	for r.skip(); r.within(']'); {
		if len(objects) == cap(objects) {
			objects = slices.Grow(objects, len(objects)) // append would grow a long list by a quarter at a time
		}
		objects = append(objects, Object{})
		r.object(&objects[len(objects)-1])
	}
	*list = objects
	return r.err
}

// objectReader does nothing more once it has met an error.
type objectReader struct {
	dec      *jsontext.Decoder
	err      error
	entities map[string]string
	block    []byte // room for bodies, so that each is not an allocation of its own
}

func (r *objectReader) skip() { _, r.err = r.dec.ReadToken() }

// within says whether a list or an object goes on, and reads its end if not.
func (r *objectReader) within(end jsontext.Kind) bool {
	if r.err == nil && r.dec.PeekKind() == end {
		r.skip()
		return false
	}
	return r.err == nil
}

// usual says whether the next value is of that kind. If not, it has decoded the value into target.
func (r *objectReader) usual(kind jsontext.Kind, target any) bool {
	if r.dec.PeekKind() == kind {
		return true
	}
	r.err = json.UnmarshalDecode(r.dec, target)
	return false
}

// text reads a string. The result holds until the next read.
func (r *objectReader) text() []byte {
	quoted, err := r.dec.ReadValue()
	if r.err = err; err != nil {
		return nil
	}
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // the decoder has judged it already
	return text
}

func (r *objectReader) object(o *Object) {
	if !r.usual('{', o) {
		return
	}
	for r.skip(); r.within('}'); {
		switch string(r.text()) {
		case "entity":
			r.entity(&o.Entity)
		case "uid":
			r.name(&o.UID)
		case "body":
			o.Body = r.raw()
		case "version":
			r.name(&o.Version)
		case "label":
			r.err = json.UnmarshalDecode(r.dec, &o.Label)
		case "refs":
			r.refs(&o.Refs)
		case "if_match":
			o.IfMatch = r.raw()
		case "group":
			r.name(&o.Group)
		case "deleted":
			r.err = json.UnmarshalDecode(r.dec, &o.Deleted)
		default:
			r.unknown()
		}
	}
}

func (r *objectReader) refs(refs *[]ObjectKey) {
	if !r.usual('[', refs) {
		return
	}
	*refs = []ObjectKey{}
	for r.skip(); r.within(']'); {
		*refs = append(*refs, ObjectKey{})
		ref := &(*refs)[len(*refs)-1]
		if !r.usual('{', ref) {
			continue
		}
		for r.skip(); r.within('}'); {
			switch string(r.text()) {
			case "entity":
				r.entity(&ref.Entity)
			case "uid":
				r.name(&ref.UID)
			default:
				r.unknown()
			}
		}
	}
}

func (r *objectReader) name(name *Text) {
	if r.usual('"', name) {
		*name = Text(r.text())
	}
}

func (r *objectReader) entity(entity *string) {
	if !r.usual('"', entity) {
		return
	}
	text := r.text()
	var known bool
	if *entity, known = r.entities[string(text)]; !known {
		*entity = string(text)
		r.entities[*entity] = *entity
	}
}

func (r *objectReader) raw() []byte {
	const mostBlock = 64 << 10
	value, err := r.dec.ReadValue()
	if r.err = err; len(value) > cap(r.block)-len(r.block) {
		r.block = make([]byte, 0, max(len(value), min(2*cap(r.block), mostBlock)))
	}
	start := len(r.block)
	r.block = append(r.block, value...)
	return slices.Clip(r.block[start:])
}

func (r *objectReader) unknown() {
	if r.err != nil {
		return
	}
	if reject, _ := json.GetOption(r.dec.Options(), json.RejectUnknownMembers); reject {
		r.err = &json.SemanticError{JSONPointer: r.dec.StackPointer(), Err: json.ErrUnknownName}
	} else {
		r.err = r.dec.SkipValue()
	}
}
