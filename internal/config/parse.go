package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sverka/internal/suggest"
)

// Parse reads a file's contents, in UTF-8. A mistake names its line and, for an unknown key, the nearest valid one.
func Parse(path string, data []byte) (*Config, error) {
	c := &Config{Path: path}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for read := false; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			slices.SortFunc(c.Tables, func(a, b Table) int { return strings.Compare(a.Name.Text, b.Name.Text) })
			return c, nil
		case err != nil:
			return nil, fmt.Errorf("%s, %s%s", path, strings.TrimPrefix(err.Error(), "yaml: "), syntaxHint(data))
		case len(document.Content) == 0 || isNull(document.Content[0]):
			continue
		case read:
			return nil, c.Errorf(document.Line, "a second YAML document begins here; put all tables in one")
		}
		read = true
		if err := c.fields(document.Content[0], "the file", readers{"tables": c.tables}); err != nil {
			return nil, err
		}
	}
}

// syntaxHint explains the slips that YAML's own messages do not.
func syntaxHint(data []byte) string {
	for number, line := range strings.Split(string(data), "\n") {
		key, value, _ := strings.Cut(strings.Trim(line, " \t\r"), ":")
		switch {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return fmt.Sprintf(" (line %d is indented with a tab; use spaces)", number+1)
		case strings.HasPrefix(key, "```"):
			return fmt.Sprintf(" (line %d is a Markdown fence; remove it)", number+1)
		case strings.Contains(key, "\u00a0") || strings.HasPrefix(value, "\u00a0"):
			return fmt.Sprintf(" (line %d has a no-break space; type a plain one)", number+1)
		case (key == "partition" || key == "label") && strings.HasPrefix(strings.TrimSpace(value), "{"):
			return fmt.Sprintf(" (the %s at line %d begins with {, so quote it)", key, number+1)
		}
	}
	return ""
}

// readers maps each valid key of a mapping to what reads its value.
type readers map[string]func(*yaml.Node) error

func (c *Config) tables(node *yaml.Node) error {
	return c.entries(node, "tables", func(name Name, settings *yaml.Node) error {
		t := Table{Name: name}
		err := c.fields(settings, "a table", readers{
			"partition":  c.template("partition", &t.Partition),
			"label":      c.template("label", &t.Label),
			"version":    c.name("version", &t.Version),
			"cursor":     c.name("cursor", &t.Cursor),
			"ignore":     c.names("ignore", &t.Ignore),
			"where":      c.text("where", &t.Where),
			"target":     func(n *yaml.Node) error { return c.target(n, &t.Target) },
			"references": func(n *yaml.Node) error { return c.references(n, &t.References) },
		})
		c.Tables = append(c.Tables, t)
		return err
	})
}

func (c *Config) target(node *yaml.Node, target *Target) error {
	return c.fields(node, "target", readers{
		"table":     c.name("table", &target.Table),
		"where":     c.text("where", &target.Where),
		"constants": func(n *yaml.Node) error { return c.constants(n, &target.Constants) },
		"columns": func(columns *yaml.Node) error {
			return c.entries(columns, "columns", func(source Name, value *yaml.Node) error {
				rename := Rename{Source: source}
				err := c.name(source.Text, &rename.Target)(value)
				target.Columns = append(target.Columns, rename)
				return err
			})
		},
	})
}

func (c *Config) references(node *yaml.Node, references *[]Reference) error {
	return c.entries(node, "references", func(columns Name, value *yaml.Node) error {
		reference := Reference{Columns: splitNames(columns)}
		err := c.name(columns.Text, &reference.Parent)(value)
		*references = append(*references, reference)
		return err
	})
}

// fields reads a mapping whose keys are fixed. A key with no value counts as absent.
func (c *Config) fields(node *yaml.Node, what string, known readers) error {
	return c.entries(node, what, func(key Name, value *yaml.Node) error {
		read, ok := known[key.Text]
		if !ok {
			return c.Errorf(key.Line, "%s has no key %q%s", what, key.Text, suggest.Hint(key.Text, slices.Collect(maps.Keys(known))))
		}
		if isNull(value) {
			return nil
		}
		return read(value)
	})
}

// entries visits a mapping's keys in order, refusing one that is there twice.
func (c *Config) entries(node *yaml.Node, what string, visit func(Name, *yaml.Node) error) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return c.Errorf(node.Line, `%s must hold "key: value" lines`, what)
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		var key Name
		if err := c.name("a key", &key)(dealias(pair[0])); err != nil {
			return err
		}
		if first, twice := seen[key.Text]; twice {
			return c.Errorf(key.Line, "%q is already set at line %d", key.Text, first)
		}
		seen[key.Text] = key.Line
		if err := visit(key, dealias(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) text(key string, into *string) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return c.Errorf(node.Line, "%s must be text; quote it if it begins with { or [", key)
		}
		if *into = strings.TrimSpace(node.Value); *into == "" {
			return c.Errorf(node.Line, "%s is empty", key)
		}
		return nil
	}
}

func (c *Config) name(key string, into *Name) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		into.Line = node.Line
		return c.text(key, &into.Text)(node)
	}
}

// names takes a list, or one line with commas.
func (c *Config) names(key string, into *[]Name) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.SequenceNode {
			var line Name
			err := c.name(key, &line)(node)
			*into = splitNames(line)
			return err
		}
		*into = make([]Name, len(node.Content))
		for i, item := range node.Content {
			if err := c.name("an item of "+key, &(*into)[i])(dealias(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *Config) template(key string, into *Template) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		var text string
		err := c.text(key, &text)(node)
		if err != nil {
			return err
		}
		if *into, err = parseTemplate(text, node.Line); err != nil {
			return c.Errorf(node.Line, "%s: %w", key, err)
		}
		return nil
	}
}

func splitNames(list Name) []Name {
	var names []Name
	for text := range strings.SplitSeq(list.Text, ",") {
		names = append(names, Name{Text: strings.TrimSpace(text), Line: list.Line})
	}
	return names
}

func dealias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }
