package sqlbase

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParametersAreNumberedAndAFiltersQuestionMarkIsLeft(t *testing.T) {
	numbered := Dialect{Placeholder: func(n int) string { return "@p" + strconv.Itoa(n) }}
	statement := where(plain("a = "+placeholder), plain("note <> 'why?'"), plain(Template("hex($)").Of(placeholder)+" = b"))
	require.Equal(t, " WHERE (a = @p1) AND (note <> 'why?') AND (hex(@p2) = b)", numbered.bind(statement.sql))
}
