package unlike

import (
	"fmt"
	"slices"
	"strings"
)

// dialect is what the engines spell differently, beyond the types that enginetest knows.
type dialect struct {
	bytes   string // a literal, from hexadecimal
	asHex   string
	asText  string
	escapes *strings.Replacer
}

var dialects = map[string]dialect{
	"postgres": {`'\x%s'`, "encode(%s, 'hex')", "cast(%s as text)", strings.NewReplacer("'", "''")},
	"mysql":    {"x'%s'", "hex(%s)", "cast(%s as char)", strings.NewReplacer("'", "''", `\`, `\\`)},
	"sqlite":   {"x'%s'", "iif(%[1]s is null, null, hex(%[1]s))", "cast(%s as text)", strings.NewReplacer("'", "''")},
}

// Script makes and fills a side's tables, for enginetest's Exec.
func (c *Case) Script(side Side, engine string) string {
	var statements []string
	for _, t := range c.tables {
		statements = append(statements, t.create(side))
		if len(t.rows[side]) > 0 {
			statements = append(statements, t.insert(side, dialects[engine]))
		}
	}
	return strings.Join(statements, ";\n")
}

// Cleanup drops a side's tables.
func (c *Case) Cleanup(side Side) string {
	var statements []string
	for _, t := range slices.Backward(c.tables) {
		statements = append(statements, "drop table if exists "+t.names[side])
	}
	return strings.Join(statements, ";\n")
}

func (t *table) columnsOn(side Side) []*column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.types[side] == "" })
}

func (t *table) create(side Side) string {
	var parts []string
	for _, c := range t.columnsOn(side) {
		part := c.nameOn(side) + " " + c.types[side]
		switch {
		case c.name == "serial_id":
			part += " primary key"
		case !c.compared() && !c.payload || slices.Contains(t.identity, c.name):
			part += " not null"
		}
		if c.fallback != "" {
			part += " default '" + c.fallback + "'"
		}
		parts = append(parts, part)
	}
	switch {
	case side == Source && t.keyed:
		parts = append(parts, "primary key ("+strings.Join(t.identity, ", ")+")")
	case side == Target && t.targetKey == sameKey:
		parts = append(parts, "primary key ("+strings.Join(t.targetUnique(), ", ")+")")
	case side == Target && t.targetKey == surrogateUnique:
		parts = append(parts, "unique ("+strings.Join(t.targetUnique(), ", ")+")")
	}
	if t.foreignKey[side] {
		shop := ""
		if side == Target && t.parent.hasShop() {
			shop = "shop, "
		}
		parts = append(parts, fmt.Sprintf("foreign key (%sparent_id) references %s (%[1]sid) on delete cascade", shop, t.parent.names[side]))
	}
	return fmt.Sprintf("create table %s (%s)", t.names[side], strings.Join(parts, ", "))
}

func (t *table) insert(side Side, d dialect) string {
	columns := slices.DeleteFunc(t.columnsOn(side), func(c *column) bool { return c.name == "serial_id" })
	var names, rows []string
	for _, c := range columns {
		names = append(names, c.nameOn(side))
	}
	for _, r := range t.rows[side] {
		var literals []string
		for _, c := range columns {
			literals = append(literals, d.literal(c, r))
		}
		rows = append(rows, "("+strings.Join(literals, ", ")+")")
	}
	return fmt.Sprintf("insert into %s (%s) values\n  %s", t.names[side], strings.Join(names, ", "), strings.Join(rows, ",\n  "))
}

func (d dialect) literal(c *column, r record) string {
	value, set := r[c.name]
	switch {
	case !set:
		return "null"
	case c.meaning == binary:
		return fmt.Sprintf(d.bytes, value)
	}
	return "'" + d.escapes.Replace(value) + "'"
}

// Config is the file for --config. With a condition on n, such as "n > 3", it narrows every table's filter by that.
func (c *Case) Config(narrowing string) string {
	var yaml strings.Builder
	yaml.WriteString("tables:\n")
	for _, t := range c.tables {
		fmt.Fprintf(&yaml, "  %s: {%s}\n", t.names[Source], strings.Join(t.settings(narrowing), ", "))
	}
	return yaml.String()
}

func (t *table) settings(narrowing string) []string {
	var settings, conditions, rules []string
	target := []string{"table: " + t.names[Target]}
	if narrowing != "" {
		conditions = append(conditions, narrowing)
	}
	if t.filtered {
		conditions = append(conditions, regionFilter)
	}
	if len(conditions) > 0 {
		settings = append(settings, "where: "+strings.Join(conditions, " and "))
	}
	switch {
	case t.sharing == byConstant:
		target = append(target, `constants: {shop: "${SHOP}"}`)
	case t.sharing == byFilter:
		target = append(target, "where: "+strings.Join(append(conditions, "shop = "+ownShop), " and "))
	case t.sharing == marking:
		target = append(target, "deleted: gone")
	case t.hasGone():
		target = append(target, "where: "+strings.Join(append(conditions, "gone = 0"), " and "))
	}
	if t.partitioned {
		settings = append(settings, "partition: '"+t.names[Source]+"/{parity}'")
	}
	for _, c := range t.columns {
		if c.types[Target] == "" {
			settings = append(settings, "ignore: ["+c.name+"]")
		}
		if c.rule != nil {
			rules = append(rules, c.name+": {"+c.rule.setting+"}")
		}
		if c.targetName != "" {
			target = append(target, fmt.Sprintf("columns: {%s: %s}", c.name, c.targetName))
		}
	}
	return append(settings, "columns: {"+strings.Join(rules, ", ")+"}", "target: {"+strings.Join(target, ", ")+"}")
}
