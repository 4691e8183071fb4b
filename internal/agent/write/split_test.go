package write

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestSplitKeepsOrderAndGroups(t *testing.T) {
	// A letter is an object of that group, a dot one of none, and a space a cut.
	for _, want := range []string{".. .. .", ". aaaa .", "aaa bbb", "a. bb", ". aa ..", "aaaa"} {
		var objects []protocol.BatchObject
		for _, name := range strings.ReplaceAll(want, " ", "") {
			objects = append(objects, protocol.BatchObject{Entity: string(name), Group: strings.Trim(string(name), ".")})
		}
		var got []string
		for _, run := range split(objects, 2) {
			names := ""
			for _, object := range run {
				names += object.Entity
			}
			got = append(got, names)
		}
		require.Equal(t, want, strings.Join(got, " "))
	}
}
