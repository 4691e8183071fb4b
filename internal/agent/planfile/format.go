// Package planfile writes and reads a file of changes to one target: a plan, or a journal, which is the plan that undoes a run.
//
// The file is JSON Lines. After the header come batches, each of which is one transaction: the tables that it is the
// first to need, its rows, and a line with the checksum of all that came before.
//
//	{"sverka":"plan","version":1,"run":"20260915-100000-ABCDEF","engine":"postgres","target":"postgres:dwh:5432/shop",…}
//	{"view":{"name":"orders",…}}
//	{"table":0,"uid":"7","old":["7","new"],"new":["7","paid"]}
//	{"crc":"0a1b2c3d"}
//	{"end":true}
//
// A plan closes with "end". In a journal, "committed" follows each batch that the target is known to have taken.
package planfile

import (
	"hash/crc32"
	"slices"
	"time"

	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

const version = 1

// Kind says what a file is for.
type Kind string

// The kinds.
const (
	Plan    Kind = "plan"
	Journal Kind = "journal"
)

// The lines that never vary, and how the others begin.
const (
	endLine       = `{"end":true}` + "\n"
	committedLine = `{"committed":true}` + "\n"
	viewOpening   = `{"view":`
	rowOpening    = `{"table":`
	crcOpening    = `{"crc":`
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Header is a file's first line.
type Header struct {
	Kind    Kind      `json:"sverka"`
	Version int       `json:"version"`
	Run     string    `json:"run"` // the run that wrote the file
	Created time.Time `json:"created"`

	// Target says where the database is, with no credentials.
	Target string           `json:"target"`
	Link   protocol.LinkKey `json:"link"`
	Owner  connector.Owner  `json:"owner,omitempty"`
}

// Change is one row to insert, update or delete.
type Change struct {
	View *connector.View
	UID  string

	// Old is the row as it must be beforehand, and New as it is to be. Each is nil for no row.
	Old []row.Value
	New []row.Value

	// OldHash stands in for Old in the delete that undoes an insert.
	OldHash row.Hash

	// Outside says that New fails the source's filter.
	Outside bool
}

// Inserts reports whether the row must be absent beforehand.
func (c *Change) Inserts() bool { return c.Old == nil && c.New != nil }

// Deletes reports whether the row is to go.
func (c *Change) Deletes() bool { return c.New == nil }

// Expected returns the hash of the row as it must be beforehand, or connector.Absent.
func (c *Change) Expected() string {
	switch {
	case c.Inserts():
		return connector.Absent
	case c.Old == nil:
		return c.OldHash.String()
	default:
		return c.View.Hash(c.Old).String()
	}
}

// Wanted returns the hash of the row as it is to be, or connector.Absent.
func (c *Change) Wanted() string {
	if c.Deletes() {
		return connector.Absent
	}
	return c.View.Hash(c.New).String()
}

// IsWanted reports whether a stored row, or nil for none, is as the change wants it.
func (c *Change) IsWanted(stored []row.Value) bool {
	if stored == nil || c.Deletes() {
		return stored == nil && c.Deletes()
	}
	for i := range stored {
		if c.Differs(i, stored) {
			return false
		}
	}
	return true
}

// Differs reports whether the change would write a column of a stored row.
func (c *Change) Differs(column int, stored []row.Value) bool {
	return !c.View.Equal(column, stored[column], c.New[column])
}

// Stored returns the row as the change will leave it, or nil. It differs from New where that is rounded to its column,
// and where Old is equal to New under the rules and so stays.
func (c *Change) Stored() []row.Value {
	if c.Old == nil {
		return slices.Clone(c.View.Fitted(c.New))
	}
	return c.View.Overwritten(c.Old, c.New)
}

// storedView is a view in a file. Views are numbered from 0 in the order of their lines.
type storedView struct {
	Schema string `json:"schema,omitempty"`
	Name   string `json:"name"`

	// Reading is the view, less its pointers.
	Reading connector.View `json:"reading"`
	Refs    []storedRef    `json:"refs,omitempty"`

	// Mark is the column that marks deleted rows, if there is one.
	Mark *connector.ViewColumn `json:"mark,omitempty"`
}

type storedRef struct {
	Columns       []int    `json:"columns"`
	Parent        int      `json:"parent"`
	ParentColumns []string `json:"parent_columns"`
}
