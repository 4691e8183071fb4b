// Package config reads the --config file, which says how tables are paired, filtered, compared and linked.
package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/charset"
)

// Config is a whole file. The zero Config is the default: one partition a table, paired by name.
type Config struct {
	Path string `json:"-"`

	// Tables are in the order in which they apply: the globs as the file lists them, then the exact names.
	Tables []Table

	// Where and TargetWhere come from the command line. They narrow every selected table, beside its own filter.
	Where       string `json:",omitempty"`
	TargetWhere string `json:",omitempty"`
}

// Table is one entry: the settings of a source table, or of all that a glob matches. Columns are named as on the source.
// A field that the release lacked is left out of the JSON when unset, so that Digest stays what it was.
type Table struct {
	Name       Name
	Partition  Template
	Label      Template
	Version    Name
	Cursor     Name
	Ignore     []Name
	Where      string
	Target     Target
	References []Reference

	// Key replaces the key that the schema declares.
	Key []Name `json:",omitempty"`

	// Query is SQL whose rows stand for the source's table.
	Query Name `json:",omitzero"`

	// Types and Columns say when unlike values count as equal. A column's rule overrides its type's.
	Types   []Rules `json:",omitempty"`
	Columns []Rules `json:",omitempty"`
}

// Target says where the target's table differs from the source's.
type Target struct {
	Table   Name
	Columns []Rename

	// Where replaces the table's row filter on the target, whose column names or SQL may differ.
	Where string

	// Constants name the owner of this source's rows in a table that many share.
	Constants []Constant `json:",omitempty"`

	// Query is SQL whose rows stand for the target's table.
	Query Name `json:",omitzero"`

	// Deleted is the column that marks a row as absent.
	Deleted Name `json:",omitzero"`
}

// Rename pairs two columns that are not named alike.
type Rename struct{ Source, Target Name }

// Reference is a reference that the schema does not declare. It leads to the parent's key.
type Reference struct {
	Columns []Name
	Parent  Name
}

// Name is a table or a column as the file spells it. It keeps its line, since only the database can tell that it is wrong.
type Name struct {
	Text string
	Line int `json:"-"`
}

// Load reads and checks the file at path. No path gives the default.
func Load(path string, decoder charset.Decoder) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	data, err := readText(path, decoder)
	if err != nil {
		return nil, fmt.Errorf("read --config: %w", err)
	}
	return Parse(path, data)
}

func readText(path string, decoder charset.Decoder) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(decoder.Reader(path, file))
}

// Errorf reports a mistake at a line of the file.
func (c *Config) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", c.Path, line, fmt.Errorf(format, args...))
}

// Digest is equal for files that say the same, whatever their comments and layout.
// Two agents compare digests instead of sending the file, because a row filter is SQL that the other side would run.
func (c *Config) Digest() string {
	data, _ := jsonv1.Marshal(c)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
