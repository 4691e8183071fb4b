package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"sverka/internal/rules"
)

func TestTheSchemaHasTheParsersKeys(t *testing.T) {
	t.Parallel()
	type object struct{ Properties map[string]*object }
	var schema struct{ Definitions map[string]*object }
	require.NoError(t, json.Unmarshal([]byte(Schema), &schema))
	keysOf := func(o *object) []string { return slices.Collect(maps.Keys(o.Properties)) }

	c := &Config{}
	for name, known := range map[string]readers{"table": c.tableReaders(&Table{}), "target": c.targetReaders(&Target{}), "rules": c.ruleReaders(nil)} {
		require.ElementsMatch(t, slices.Collect(maps.Keys(known)), keysOf(schema.Definitions[name]), name)
	}
	require.ElementsMatch(t, rules.TypeNames, keysOf(schema.Definitions["table"].Properties["types"]))
}

// The parser also knows what no schema can, such as the names of zones. Those values are not tried.
func TestTheSchemaAndTheParserTakeTheSameValues(t *testing.T) {
	t.Parallel()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(Schema))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema := compiler.MustCompile("schema.json")

	c := &Config{}
	places := []string{"VALUE", "tables: VALUE", "tables: {t: VALUE}", "tables: {t: {types: {text: VALUE}}}", "tables: {t: {columns: {c: VALUE}}}"}
	for key := range c.tableReaders(&Table{}) {
		places = append(places, "tables: {t: {"+key+": VALUE}}")
	}
	for key := range c.targetReaders(&Target{}) {
		places = append(places, "tables: {t: {target: {"+key+": VALUE}}}")
	}
	for key := range c.ruleReaders(nil) {
		places = append(places, "tables: {t: {columns: {c: {"+key+": VALUE}}}}")
	}
	values := []string{
		"null", "true", "false", "0", "0.005", "1e-6", "2", "-1", "1ms", "1h30m", "2d", "1 s", "0.1%", "ms", "UTC", `""`,
		"[]", "[a, 1]", "[null]", "[[a]]", "{}", "{a: b}", "{a: null}", "{a: [b]}", "{trim: true}", "{text: {trim: true}}",
	}
	texts := []string{whole, ruled}
	for _, place := range places {
		for _, value := range values {
			texts = append(texts, strings.Replace(place, "VALUE", value, 1))
		}
	}
	for _, text := range texts {
		var content any
		require.NoError(t, yaml.Unmarshal([]byte(text), &content))
		schemaErr := schema.Validate(content)
		_, parseErr := Parse("c.yaml", []byte(text))
		if schemaErr == nil && parseErr != nil && strings.Contains(parseErr.Error(), "a known zone") {
			continue
		}
		require.Equal(t, parseErr == nil, schemaErr == nil, "%s\nthe parser: %v\nthe schema: %v", text, parseErr, schemaErr)
	}
}
