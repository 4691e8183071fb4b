package postgres

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"sverka/internal/row"
)

func TestCopyTextIsTheSameHoweverItIsRead(t *testing.T) {
	long := strings.Repeat("x", 100)
	text := &copyText{
		rows: [][]row.Value{
			{{Text: "1"}, {Text: "unused"}, {Text: "a\tb\\"}},
			{{Text: "2"}, {Text: "unused"}, {Null: true}},
			{{Text: "3"}, {Text: "unused"}, {Text: long}},
			{{Text: "4"}, {Text: "unused"}, {Text: ""}},
		},
		columns:   []int{2, 0},
		constants: []byte("shop\t"),
	}
	want := "a\\tb\\\\\t1\tshop\n" + "\\N\t2\tshop\n" + long + "\t3\tshop\n" + "\t4\tshop\n"
	require.NoError(t, iotest.TestReader(text, []byte(want)))
}
