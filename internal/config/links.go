package config

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"sverka/internal/charset"
)

// Links is the file of `agent --links`. It knows no flag by name: its keys are whatever flags the command has.
type Links struct {
	file Config // for its path, and its reading of YAML

	// Defaults are for every link, and SideDefaults for those of one side.
	Defaults     []Setting
	SideDefaults map[string][]Setting

	Links []Link
}

// Link is one side of one link.
type Link struct {
	Line     int
	Settings []Setting
}

// Setting is a flag with its values, which are one unless the flag repeats.
type Setting struct {
	Flag   Name
	Values []Value
}

// Value is a flag's value, and how the file writes it. Only the latter is fit for a message: a variable may hold a secret.
type Value struct {
	Text    string
	Written Name
}

// LinkFlags has the flags that a file may set, each with whether it repeats.
type LinkFlags map[string]bool

// LoadLinks reads a file of links. A mistake names its line.
func LoadLinks(path string, decoder charset.Decoder, flags LinkFlags) (*Links, error) {
	data, err := readText(path, decoder)
	if err != nil {
		return nil, fmt.Errorf("read --links: %w", err)
	}
	return ParseLinks(path, data, flags)
}

// ParseLinks reads a file's contents, in UTF-8, and puts the environment's variables in place of each ${NAME}.
func ParseLinks(path string, data []byte, flags LinkFlags) (*Links, error) {
	l := &Links{file: Config{Path: path}, SideDefaults: map[string][]Setting{}}
	sideDefaults := func(side string) func(*yaml.Node) error {
		return func(node *yaml.Node) (err error) {
			l.SideDefaults[side], err = l.settings(node, side+"-defaults", flags)
			return err
		}
	}
	err := l.file.document(data, "links", readers{
		"defaults": func(node *yaml.Node) (err error) {
			l.Defaults, err = l.settings(node, "defaults", flags)
			return err
		},
		"source-defaults": sideDefaults("source"),
		"target-defaults": sideDefaults("target"),
		"links":           func(node *yaml.Node) error { return l.links(node, flags) },
	})
	if err != nil {
		return nil, err
	}
	if len(l.Links) == 0 {
		return nil, fmt.Errorf(`%s has no links; list them under "links:"`, path)
	}
	return l, nil
}

// Errorf reports a mistake at a line of the file.
func (l *Links) Errorf(line int, format string, args ...any) error {
	return l.file.Errorf(line, format, args...)
}

func (l *Links) links(node *yaml.Node, flags LinkFlags) error {
	if node.Kind != yaml.SequenceNode {
		return l.Errorf(node.Line, `links must be a list, in which each link begins with "- "`)
	}
	for _, item := range node.Content {
		settings, err := l.settings(dealias(item), "a link", flags)
		if err != nil {
			return err
		}
		if len(settings) == 0 {
			return l.Errorf(item.Line, "a link is empty")
		}
		l.Links = append(l.Links, Link{Line: item.Line, Settings: settings})
	}
	return nil
}

func (l *Links) settings(node *yaml.Node, what string, flags LinkFlags) ([]Setting, error) {
	var settings []Setting
	err := l.file.entries(node, what, func(key Name, value *yaml.Node) error {
		repeats, known := flags[key.Text]
		switch {
		case !known:
			return l.Errorf(key.Line, "%s has no key %q%s", what, key.Text, hintOrList(key.Text, slices.Sorted(maps.Keys(flags))))
		case !repeats && value.Kind != yaml.ScalarNode:
			return l.Errorf(key.Line, "%s takes one value; quote it if it begins with { or [", key.Text)
		}
		values, err := l.values(key, value)
		settings = append(settings, Setting{Flag: key, Values: values})
		return err
	})
	return settings, err
}

// values takes one value, a list of them, or a mapping for a list of NAME=VALUE.
func (l *Links) values(key Name, node *yaml.Node) ([]Value, error) {
	var values []Value
	add := func(prefix string, node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return l.Errorf(node.Line, "an item of %s must be text; quote it if it holds { [ or a colon", key.Text)
		}
		if isNull(node) {
			return l.Errorf(node.Line, `%s has no value; remove the key, or write "" or [] to undo a default`, key.Text)
		}
		text, err := expandVariables(node.Value)
		if err != nil {
			return l.Errorf(node.Line, "%s: %w", key.Text, err)
		}
		values = append(values, Value{Text: prefix + text, Written: Name{Text: prefix + node.Value, Line: node.Line}})
		return nil
	}
	switch node.Kind {
	case yaml.MappingNode:
		err := l.file.entries(node, key.Text, func(name Name, value *yaml.Node) error { return add(name.Text+"=", value) })
		return values, err
	case yaml.SequenceNode:
		for _, item := range node.Content {
			if err := add("", dealias(item)); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
	err := add("", node)
	return values, err
}

// environmentVariable matches $${, which stands for ${, then ${NAME}, and then a ${ that begins neither.
var environmentVariable = regexp.MustCompile(`\$\$\{|\$\{[A-Za-z_]\w*\}|\$\{`)

// expandVariables refuses a variable that is empty too, which would leave a link without its filter or its password.
func expandVariables(text string) (expanded string, err error) {
	expanded = environmentVariable.ReplaceAllStringFunc(text, func(match string) string {
		switch match {
		case "$${":
			return "${"
		case "${":
			err = fmt.Errorf("a variable reads ${NAME}; write $${ for %s itself", match)
			return ""
		}
		name := match[len("${") : len(match)-1]
		value := os.Getenv(name)
		if value == "" {
			err = fmt.Errorf("the environment has no %s, or it is empty", name)
		}
		return value
	})
	return expanded, err
}
