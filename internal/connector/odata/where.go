package odata

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sverka/internal/suggest"
)

// A token is a literal with its prefix, a name or a function with its bracket, a number, or any other character.
var whereToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\pL*'(?:[^']|'')*'|[\pL_][\pL\d_/]*\(?|\d[\w.]*|\S`)
})

var operators = []string{"eq", "ne", "gt", "ge", "lt", "le", "and", "or", "not", "add", "sub", "mul", "div", "true", "false", "null"}

func isFieldName(token string) bool {
	first := []rune(token)[0]
	return (unicode.IsLetter(first) || first == '_') && !strings.ContainsAny(token, "'(") && !slices.Contains(operators, token)
}

// checkWhere refuses the filters that 1C would answer wrongly without a word. Its empty list would make extras of all
// the other side's rows.
func (s *entitySet) checkWhere(where string) error {
	tokens := whereToken().FindAllString(where, -1)
	for i, token := range tokens {
		if !isFieldName(token) {
			continue
		}
		var operator, operand string
		if i+2 < len(tokens) {
			operator = tokens[i+1]
			operand = tokens[i+2]
		}
		isGUID := strings.HasPrefix(operand, "guid'")
		switch {
		case s.types[token] == "" && s.owner != nil && s.owner.types[token] != "":
			return fmt.Errorf("%s is a field of the owner of %s; in its where, write %s%[1]s", token, s.table.Name, ownerPrefix)
		case s.types[token] == "":
			return fmt.Errorf("where must be an OData filter, and %s has no field %s%s", s.table.Name, token, suggest.Hint(token, slices.Collect(maps.Keys(s.types))))
		case s.types[token] == edmGUID && (!isGUID || operator != "eq" && operator != "ne"):
			return fmt.Errorf("where can test the reference %s only as %[1]s eq guid'…' or %[1]s ne guid'…'", token)
		case s.isComposite(token) && isGUID:
			return fmt.Errorf("where must test the composite field %s as %[1]s eq cast(guid'…','Document_Name')", token)
		}
	}
	return nil
}
