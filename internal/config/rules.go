package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"sverka/internal/row"
	"sverka/internal/rules"
)

// Rules are those of one column, or of all columns of one type.
type Rules struct {
	Of    Name
	Rules []rules.Rule
}

// HasTolerance reports whether the file gives any column or type a tolerance.
func (c *Config) HasTolerance() bool {
	for _, table := range c.Tables {
		for _, of := range slices.Concat(table.Types, table.Columns) {
			if slices.ContainsFunc(of.Rules, rules.Rule.IsTolerance) {
				return true
			}
		}
	}
	return false
}

func (c *Config) typeRules(node *yaml.Node, into *[]Rules) error {
	return c.entries(node, "types", func(name Name, value *yaml.Node) error {
		if !slices.Contains(rules.TypeNames, name.Text) {
			return c.Errorf(name.Line, "there is no type %q%s", name.Text, hintOrList(name.Text, rules.TypeNames))
		}
		if err := c.rulesOf(name, "a type", value, into); err != nil {
			return err
		}
		if mistake := rules.CheckForType(name.Text, (*into)[len(*into)-1].Rules); mistake != nil {
			return c.Errorf(mistake.Rule.Line, "%w", mistake)
		}
		return nil
	})
}

func (c *Config) columnRules(node *yaml.Node, into *[]Rules) error {
	return c.entries(node, "columns", func(name Name, value *yaml.Node) error {
		if value.Kind == yaml.ScalarNode && !isNull(value) {
			return c.Errorf(value.Line, "%s must hold rules, such as {trim: true}; a column is renamed under target.columns", name.Text)
		}
		return c.rulesOf(name, "a column", value, into)
	})
}

func (c *Config) rulesOf(name Name, what string, node *yaml.Node, into *[]Rules) error {
	of := Rules{Of: name}
	err := c.fields(node, what, c.ruleReaders(&of.Rules))
	*into = append(*into, of)
	return err
}

func (c *Config) ruleReaders(into *[]rules.Rule) readers {
	all := readers{}
	for _, name := range rules.Names {
		all[string(name)] = func(node *yaml.Node) error {
			rule, err := c.rule(name, node)
			*into = append(*into, rule)
			return err
		}
	}
	return all
}

func (c *Config) rule(name rules.Name, node *yaml.Node) (rules.Rule, error) {
	rule := rules.Rule{Name: name, Line: node.Line}
	var err error
	switch name {
	case rules.NullValues:
		rule.Values, err = c.nullValues(node)
	case rules.Map:
		rule.Translations, err = c.translations(node)
	default:
		err = c.text(string(name), &rule.Setting)(node)
	}
	if err != nil {
		return rule, err
	}
	if err := rule.Check(); err != nil {
		return rule, c.Errorf(node.Line, "%w", err)
	}
	return rule, nil
}

// nullValues takes a list or one value. The values are kept as they are typed, spaces and all.
func (c *Config) nullValues(node *yaml.Node) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var values []string
	for _, item := range items {
		value, err := c.value("an item of null_values", item)
		if err != nil {
			return nil, err
		}
		if value.Null {
			return nil, c.Errorf(item.Line, "null_values holds YAML's own null; if the text %q is meant, quote it", item.Value)
		}
		values = append(values, value.Text)
	}
	return values, nil
}

func (c *Config) translations(node *yaml.Node) ([]rules.Translation, error) {
	if node.Kind != yaml.MappingNode {
		return nil, c.Errorf(node.Line, `map must hold "source value: target value" pairs`)
	}
	var translations []rules.Translation
	lines := map[row.Value]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		from, err := c.value("a key of map", pair[0])
		if err != nil {
			return nil, err
		}
		to, err := c.value("a value of map", pair[1])
		if err != nil {
			return nil, err
		}
		if first, twice := lines[from]; twice {
			return nil, c.Errorf(pair[0].Line, "%q is already set at line %d", pair[0].Value, first)
		}
		if to.Null && pair[1].Value == "" { // {a:1} is the key "a:1" to YAML
			return nil, c.Errorf(pair[0].Line, "map gives %q no value; put a space after the colon, or write null", pair[0].Value)
		}
		lines[from] = pair[0].Line
		translations = append(translations, rules.Translation{From: from, To: to})
	}
	return translations, nil
}

// value reads a value of a column. YAML's null is NULL; anything else is its text.
func (c *Config) value(what string, node *yaml.Node) (row.Value, error) {
	node = dealias(node)
	if node.Kind != yaml.ScalarNode {
		return row.Value{}, c.Errorf(node.Line, "%s must be one value; quote it if it begins with { or [", what)
	}
	if isNull(node) {
		return row.Value{Null: true}, nil
	}
	return row.Value{Text: node.Value}, nil
}
