package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	variableName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	variableUse  = regexp.MustCompile(`\$\{([\pL_][\pL\d_]*)\}`)
)

// Constant is a column of the target's table, and the value that names the owner of this source's rows there.
type Constant struct{ Column, Value Name }

func (c *Config) constants(node *yaml.Node, constants *[]Constant) error {
	return c.entries(node, "constants", func(column Name, value *yaml.Node) error {
		if isNull(value) {
			return c.Errorf(column.Line, "the constant %s needs a value; NULL names no owner", column.Text)
		}
		constant := Constant{Column: column}
		if err := c.name(column.Text, &constant.Value)(value); err != nil {
			return err
		}
		if strings.Contains(variableUse.ReplaceAllString(constant.Value.Text, ""), "${") {
			return c.Errorf(value.Line, "a variable is written ${NAME}, with letters, digits and _ in its name")
		}
		*constants = append(*constants, constant)
		return nil
	})
}

// SetVariables puts the values of --var, each NAME=VALUE, in place of the constants' ${NAME}.
// A variable that nothing uses is refused: a run that has lost its constants would call the other owners' rows extra.
func (c *Config) SetVariables(assignments []string) error {
	values, err := parseVariables(assignments)
	if err != nil {
		return err
	}
	unused := maps.Clone(values)
	for _, table := range c.Tables {
		for _, use := range variableUse.FindAllStringSubmatch(table.Where+" "+table.Target.Where, -1) {
			if _, given := values[use[1]]; given {
				return c.Errorf(table.Name.Line, "%s cannot stand in where, which is SQL; name the owner in target.constants", use[0])
			}
		}
		for i := range table.Target.Constants {
			value := &table.Target.Constants[i].Value
			var pairs []string
			for _, use := range variableUse.FindAllStringSubmatch(value.Text, -1) {
				text, given := values[use[1]]
				if !given {
					return c.Errorf(value.Line, "%s is not set; add --var %s=VALUE", use[0], use[1])
				}
				delete(unused, use[1])
				pairs = append(pairs, use[0], text)
			}
			value.Text = strings.NewReplacer(pairs...).Replace(value.Text)
		}
	}
	if len(unused) > 0 {
		return fmt.Errorf("--var %s is not used: no target.constants in --config holds ${%[1]s}", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

func parseVariables(assignments []string) (map[string]string, error) {
	values := map[string]string{}
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		_, twice := values[name]
		switch {
		case !found || !variableName.MatchString(name):
			return nil, fmt.Errorf("--var must read NAME=VALUE, with letters, digits and _ in the name, not %.60q", assignment)
		case twice:
			return nil, fmt.Errorf("--var %s is given twice", name)
		case strings.TrimSpace(value) == "":
			return nil, fmt.Errorf("--var %s is empty", name)
		case strings.TrimSpace(value) != value:
			return nil, fmt.Errorf("--var %s begins or ends with white space: %.60q", name, value)
		case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
			return nil, fmt.Errorf("--var %s is not UTF-8 text", name)
		}
		values[name] = value
	}
	return values, nil
}

// Owner returns the file's distinct constants as "column=value", sorted. It is empty for a file that has none.
func (c *Config) Owner() []string {
	var owner []string
	for _, table := range c.Tables {
		for _, constant := range table.Target.Constants {
			owner = append(owner, strings.ToLower(constant.Column.Text)+"="+constant.Value.Text)
		}
	}
	slices.Sort(owner)
	return slices.Compact(owner)
}
