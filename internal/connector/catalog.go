package connector

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"sverka/internal/row"
)

// Catalog is what one side tells the other about its database.
type Catalog struct {
	Engine string  `json:"engine"`
	Tables []Table `json:"tables"`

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

// Table is an entity: a plain table, or the root of a partitioned one.
type Table struct {
	Schema  string   `json:"schema,omitempty"` // empty on engines that have none
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`

	// Key is the primary key, or else a unique not-null one. A table with neither is a multiset.
	Key         []string     `json:"key,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`

	// Uniques are the sets of columns, besides Key, in which no two rows of the whole table have the same values.
	Uniques [][]string `json:"uniques,omitempty"`

	// Inherits names the entities whose heir this table is.
	Inherits []string `json:"inherits,omitempty"`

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

// Column is one column of a table.
type Column struct {
	Name      string   `json:"name"`
	Type      row.Type `json:"type"`
	Native    string   `json:"native,omitempty"`    // the engine's own name for the type
	Generated bool     `json:"generated,omitempty"` // compared, never written
	NotNull   bool     `json:"not_null,omitempty"`

	// Surrogate marks an invisible counter that numbers the rows of one server, and means nothing on another.
	Surrogate bool `json:"surrogate,omitempty"`
}

// ForeignKey is a declared reference.
type ForeignKey struct {
	Columns       []string `json:"columns"`
	Parent        string   `json:"parent"`         // the entity referred to
	ParentColumns []string `json:"parent_columns"` // its key, or another unique one
}
