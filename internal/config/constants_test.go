package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const tills = `tables:
  a: {target: {constants: {Shop: "${SHOP}", till: "${SHOP}-${TILL}"}}}
  b: {target: {constants: {shop: "${SHOP}"}}}`

func withVariables(text string, variables ...string) (*Config, error) {
	c, err := Parse("c.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return c, c.SetVariables(variables)
}

func TestVariablesFillConstantsOnce(t *testing.T) {
	c, err := withVariables(tills, "SHOP=${TILL}", "TILL=a=b")
	require.NoError(t, err)
	require.Equal(t, []string{"shop=${TILL}", "till=${TILL}-a=b"}, c.Owner())

	other, err := withVariables(tills, "SHOP=2", "TILL=a=b")
	require.NoError(t, err)
	require.NotEqual(t, c.Digest(), other.Digest())
}

func TestMistakesInVariablesAreNamed(t *testing.T) {
	for _, c := range []struct {
		text      string
		variables []string
		want      string
	}{
		{tills, []string{"SHOP=1"}, "line 2: ${TILL} is not set; add --var TILL=VALUE"},
		{tills, []string{"SHOP=", "TILL=1"}, "--var SHOP is empty"},
		{tills, []string{"SHOP=1\r", "TILL=1"}, "white space"},
		{tills, []string{"SHOP=1", "SHOP=2"}, "given twice"},
		{tills, []string{"SHOP"}, "NAME=VALUE"},
		{"", []string{"SHOP=1"}, "--var SHOP is not used"},
		{`tables: {a: {where: "shop = ${SHOP}"}}`, []string{"SHOP=1"}, "cannot stand in where"},
		{`tables: {a: {target: {constants: {shop: "${SHOP"}}}}`, nil, "${NAME}"},
		{`tables: {a: {target: {constants: {shop: null}}}}`, nil, "needs a value"},
	} {
		_, err := withVariables(c.text, c.variables...)
		require.ErrorContains(t, err, c.want)
	}
}
