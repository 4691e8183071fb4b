// Package protocol holds the wire types of the HTTP contract and its standard hashes.
// It imports nothing else of Sverka, so that the broker and its clients can share it.
package protocol

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
)

// Bounds that hold for every call.
const (
	MaxBodyBytes = 64 << 20
	MaxNameBytes = 1024
	DefaultLimit = 100
	MaxLimit     = 10_000

	// MaxListEntries bounds a list or a map of a body that has no maxItems of its own. MaxCallEntries bounds them all together.
	MaxListEntries = 1_000_000
	MaxCallEntries = 2_000_000
)

// DefaultTarget is the target_id of a link that names none.
const DefaultTarget = "default"

// Side is one end of a link.
type Side string

// The two sides.
const (
	Source Side = "source"
	Target Side = "target"
)

// Other is the opposite end.
func (s Side) Other() Side {
	if s == Source {
		return Target
	}
	return Source
}

// Validate refuses anything but the two sides.
func (s Side) Validate() error {
	if s != Source && s != Target {
		return Invalid("side must be %q or %q", Source, Target)
	}
	return nil
}

// LinkKey names a link. Requests embed it, in the body or the query.
type LinkKey struct {
	SourceID string `json:"source_id,omitempty" query:"source_id" example:"src-1c-prod"`
	TargetID string `json:"target_id,omitempty" query:"target_id" example:"default"`
}

// Link is the key with its default filled in.
func (k LinkKey) Link() LinkKey {
	return LinkKey{SourceID: k.SourceID, TargetID: cmp.Or(k.TargetID, DefaultTarget)}
}

// Validate checks both names.
func (k LinkKey) Validate() error {
	return cmp.Or(CheckName("source_id", k.SourceID), CheckName("target_id", k.Link().TargetID))
}

func (k LinkKey) String() string { return k.SourceID + "/" + k.Link().TargetID }

// ObjectKey names an object.
type ObjectKey struct {
	Entity string `json:"entity" example:"Document_Order"`
	UID    Text   `json:"uid" example:"a1b2c3d4-0000-4000-8000-000000000001"`
}

// Compare orders keys by entity, then by uid.
func (k ObjectKey) Compare(other ObjectKey) int {
	return cmp.Or(cmp.Compare(k.Entity, other.Entity), cmp.Compare(k.UID, other.UID))
}

// Text is a string that may arrive as a JSON number, which then stands for its digits.
type Text string

// UnmarshalJSON takes a string, a number or null.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch first := data[0]; {
	case first == '"' && bytes.IndexByte(data, '\\') < 0:
		*t = Text(data[1 : len(data)-1])
	case first == '"' || first == 'n':
		return json.Unmarshal(data, (*string)(t))
	case first == '-' || '0' <= first && first <= '9':
		*t = Text(data)
	default:
		return errors.New("want a string or a number")
	}
	return nil
}

// Paging is the part of a query that every list takes.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the previous page."`
	Limit  int    `query:"limit" minimum:"1" maximum:"10000" doc:"Items a page; 100 by default."`
}

// Size is the limit with its default filled in.
func (p Paging) Size() int {
	if p.Limit <= 0 {
		return DefaultLimit
	}
	return min(p.Limit, MaxLimit)
}

// Shrink asks for a much shorter page. It returns false if there is none.
func (p *Paging) Shrink() bool {
	size := p.Size()
	p.Limit = max(1, size/8)
	return size > 1
}

// Page is one page of a list. NextCursor is nil on the last.
type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor"`
}

// Total adds up counts by state, by kind or the like.
func Total[K comparable, N int | int64](counts map[K]N) (sum N) {
	for _, n := range counts {
		sum += n
	}
	return sum
}
