package connector

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"sverka/internal/row"
)

// Catalog is what one side tells the other about its database.
type Catalog struct {
	Engine string  `json:"engine"`
	Tables []Table `json:"tables"`

	// Views are compared only when named. Queries are the config's for this side, each under its entry's name.
	Views   []Table `json:"views,omitempty"`
	Queries []Table `json:"queries,omitempty"`

	// Fed says that replication writes to this database, so that rows may be in flight.
	Fed bool `json:"fed,omitempty"`

	// Instance is alike for two URLs that lead to one database, and unlike for a copy or a replica of it.
	Instance string `json:"instance,omitempty"`

	// SearchPath lists the schemas that the URL asks for, if it does. They choose among tables of one name.
	SearchPath []string `json:"search_path,omitempty"`

	Replication Replication `json:"replication,omitzero"`
}

// InstanceOf makes a Catalog's Instance, which tells the broker's readers no host or path.
func InstanceOf(marks ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", marks))
	return hex.EncodeToString(sum[:16])
}

// TableKind says what holds an entity's rows, where that is not a table.
type TableKind string

// The kinds. None of them is ever written.
const (
	KindView  TableKind = "view" // a materialized one too
	KindQuery TableKind = "query"
	KindFile  TableKind = "file"
)

// Table is an entity: a plain table, the root of a partitioned one, or what Kind says.
type Table struct {
	Schema  string   `json:"schema,omitempty"` // empty on engines that have none
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`

	Kind TableKind `json:"kind,omitempty"`

	// Query is the SQL of a KindQuery. Each side takes it from its own config, and never from the other side.
	Query string `json:"-"`

	// Unreadable says why the columns of a file or a query could not be told.
	Unreadable string `json:"unreadable,omitempty"`

	// CannotSpellNull marks a file that has every cell in quotes.
	CannotSpellNull bool `json:"cannot_spell_null,omitempty"`

	// Key is the primary key, or else a unique not-null one. A table with neither is a multiset.
	Key         []string     `json:"key,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`

	// Uniques are the sets of columns, besides Key, in which no two rows of the whole table have the same values.
	Uniques [][]string `json:"uniques,omitempty"`

	// Inherits names the entities whose heir this table is.
	Inherits []string `json:"inherits,omitempty"`

	// Owner names, for a tabular section, the entity through which alone its rows are written. The section's key begins
	// with the owner's.
	Owner string `json:"owner,omitempty"`

	// DeletionMark names the column that a delete sets, in a table whose rows are never removed. See Row.Marked.
	DeletionMark string `json:"deletion_mark,omitempty"`

	// Posted names the column which says that a document has made rows in other tables, from its own and its sections'.
	Posted string `json:"posted,omitempty"`

	// ReadOnly says what the table is, if that keeps it from being written: "register with a recorder", say.
	ReadOnly string `json:"read_only,omitempty"`

	// Omitted describes the fields that the rows have and Columns lack, since they cannot be read.
	Omitted []string `json:"omitted,omitempty"`

	// Rows is an estimate, for progress alone.
	Rows int64 `json:"rows,omitempty"`
}

// Entity is the table's name on the broker.
func (t *Table) Entity() string {
	if t.Schema == "" {
		return t.Name
	}
	return t.Schema + "." + t.Name
}

// Writable reports whether a repair may write to the entity.
func (t *Table) Writable() bool { return t.WhyReadOnly() == "" }

// WhyReadOnly says what an entity that is never written is, such as "view". It is empty for any other.
func (t *Table) WhyReadOnly() string { return cmp.Or(string(t.Kind), t.ReadOnly) }

// Column is one column of a table.
type Column struct {
	Name      string   `json:"name"`
	Type      row.Type `json:"type"`
	Native    string   `json:"native,omitempty"`    // the engine's own name for the type
	Generated bool     `json:"generated,omitempty"` // compared, never written
	NotNull   bool     `json:"not_null,omitempty"`

	// Untyped marks a file's column of bare text, which is read by the type of the other side's column.
	Untyped bool `json:"untyped,omitempty"`

	// Surrogate marks an invisible counter that numbers the rows of one server, and means nothing on another.
	Surrogate bool `json:"surrogate,omitempty"`
}

// ForeignKey is a declared reference.
type ForeignKey struct {
	Columns       []string `json:"columns"`
	Parent        string   `json:"parent"`         // the entity referred to
	ParentColumns []string `json:"parent_columns"` // its key, or another unique one
}
