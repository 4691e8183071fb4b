package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sverka/internal/suggest"
)

// Parse reads a file's contents, in UTF-8. A mistake names its line and, for an unknown key, a valid one that is near.
func Parse(path string, data []byte) (*Config, error) {
	c := &Config{Path: path}
	if err := c.document(data, "tables", readers{"tables": c.tables}); err != nil {
		return nil, err
	}
	slices.SortStableFunc(c.Tables, byPrecedence)
	return c, nil
}

// document reads the keys of a file's one YAML document, which holds such things as are named.
func (c *Config) document(data []byte, things string, known readers) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for read := false; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s, %s%s", c.Path, strings.TrimPrefix(err.Error(), "yaml: "), syntaxHint(data))
		case len(document.Content) == 0 || isNull(document.Content[0]):
			continue
		case read:
			return c.Errorf(document.Line, "a second YAML document begins here; put all %s in one", things)
		}
		read = true
		if err := c.fields(document.Content[0], "the file", known); err != nil {
			return err
		}
	}
}

// unquotedCron matches a cron line that YAML takes for something else.
var unquotedCron = regexp.MustCompile(`^\s*(\*[ /]|@)`)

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
		case strings.HasPrefix(key, "*"):
			return fmt.Sprintf(" (the glob at line %d begins with *, so quote it)", number+1)
		case unquotedCron.MatchString(value):
			return fmt.Sprintf(" (the value at line %d begins with * or @, so quote it)", number+1)
		case strings.Contains(line, tableMark) && !strings.ContainsAny(line, `"'`):
			return fmt.Sprintf(" (quote the name with %s at line %d)", tableMark, number+1)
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
		if err := c.fields(settings, "a table", c.tableReaders(&t)); err != nil {
			return err
		}
		c.Tables = append(c.Tables, t)
		return c.checkEntry(&t)
	})
}

func (c *Config) tableReaders(t *Table) readers {
	return readers{
		"partition":  c.template("partition", &t.Partition),
		"label":      c.template("label", &t.Label),
		"version":    c.name("version", &t.Version),
		"cursor":     c.name("cursor", &t.Cursor),
		"ignore":     c.names("ignore", &t.Ignore),
		"where":      c.text("where", &t.Where),
		"key":        c.names("key", &t.Key),
		"query":      c.name("query", &t.Query),
		"types":      func(n *yaml.Node) error { return c.typeRules(n, &t.Types) },
		"columns":    func(n *yaml.Node) error { return c.columnRules(n, &t.Columns) },
		"target":     func(n *yaml.Node) error { return c.fields(n, "target", c.targetReaders(&t.Target)) },
		"references": func(n *yaml.Node) error { return c.references(n, &t.References) },
	}
}

func (c *Config) targetReaders(target *Target) readers {
	return readers{
		"table":     c.name("table", &target.Table),
		"where":     c.text("where", &target.Where),
		"query":     c.name("query", &target.Query),
		"deleted":   c.name("deleted", &target.Deleted),
		"constants": func(n *yaml.Node) error { return c.constants(n, &target.Constants) },
		"columns":   func(n *yaml.Node) error { return c.renames(n, &target.Columns) },
	}
}

func (c *Config) renames(node *yaml.Node, renames *[]Rename) error {
	return c.entries(node, "columns", func(source Name, value *yaml.Node) error {
		rename := Rename{Source: source}
		err := c.name(source.Text, &rename.Target)(value)
		*renames = append(*renames, rename)
		return err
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
			return c.Errorf(key.Line, "%s has no key %q%s", what, key.Text, c.keyHint(key.Text, known))
		}
		if isNull(value) {
			return nil
		}
		return read(value)
	})
}

// keyHint says what an unknown key may have meant: a key that belongs elsewhere, or one that is near.
func (c *Config) keyHint(key string, known readers) string {
	_, inTable := known["target"]
	_, ofRules := c.ruleReaders(nil)[key]
	_, ofTarget := c.targetReaders(&Target{})[key]
	switch {
	case inTable && ofRules:
		return fmt.Sprintf("; a rule goes under a column or a type, as in columns: {COLUMN: {%s: …}}", key)
	case inTable && ofTarget:
		return fmt.Sprintf("; it goes under target, as in target: {%s: …}", key)
	}
	return hintOrList(key, slices.Sorted(maps.Keys(known)))
}

// hintOrList ends a message about an unknown word with the nearest of a few valid ones, or else with them all.
func hintOrList(given string, valid []string) string {
	return cmp.Or(suggest.Hint(given, valid), "; there are "+strings.Join(valid, ", "))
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
		*into = strings.TrimSpace(node.Value)
		if *into == "" {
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
		*into, err = parseTemplate(text, node.Line)
		if err != nil {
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
