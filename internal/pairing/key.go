package pairing

import (
	"slices"

	"sverka/internal/config"
	"sverka/internal/connector"
)

// key names the columns of the key that the config declares or, with none, of the table's own.
func (c *configuredColumns) key(declared []config.Name) []string {
	if len(declared) == 0 {
		return c.table.Key
	}
	var key []string
	for _, name := range declared {
		column := c.find(name)
		switch {
		case column == nil:
		case slices.Contains(key, column.Name):
			c.fail(c.cfg.Errorf(name.Line, "the key has %s twice", column.Name))
		default:
			key = append(key, column.Name)
		}
	}
	return key
}

// chooseKey gives both views the source's key. A source with none borrows the target's, so that a changed row is one
// change and not two.
func chooseKey(source, target *connector.View, key []string) {
	source.Key = indexes(source, key)
	if len(source.Key) == 0 {
		source.Key = indexes(target, comparedKey(target))
		source.KeyIsBorrowed = len(source.Key) > 0
	}
	target.Key = source.Key
	if !slices.Equal(key, source.Table.Key) && !source.KeyIsUnique() {
		source.KeyIsBorrowed = target.KeyIsUnique()
	}
}
