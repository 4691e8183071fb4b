package enginetest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

// Values is how a column type of one engine meets one of another. All values are SQL.
type Values struct {
	Name           string
	Source, Target string // the two column types

	Equal   [][2]string // on the source and on the target
	Differ  [][2]string // likewise; a repair makes them equal
	Refused []string    // values of the source that the target cannot hold
}

// CheckValues runs cases between two engines, each in a table of its own. Prelude is run before the source's inserts.
func CheckValues(t *testing.T, from, to Engine, prelude string, cases []Values) {
	t.Helper()
	source := from.New(t, "SELECT 1")
	target := to.New(t, "SELECT 1")
	for _, c := range cases {
		t.Run(cmp.Or(c.Name, c.Source+" to "+c.Target), func(t *testing.T) {
			source.Exec(t, "DROP TABLE IF EXISTS t; CREATE TABLE t (id integer PRIMARY KEY, amount "+c.Source+")")
			target.Exec(t, "DROP TABLE IF EXISTS t; CREATE TABLE t (id integer PRIMARY KEY, amount "+c.Target+")")
			c.check(t, source, target, prelude)
		})
	}
}

func (c *Values) check(t *testing.T, source, target *DB, prelude string) {
	sourceRows := []string{"(0, NULL)"}
	targetRows := []string{"(0, NULL)"}
	add := func(from, to string) string {
		id := strconv.Itoa(len(sourceRows))
		sourceRows = append(sourceRows, "("+id+", "+from+")")
		targetRows = append(targetRows, "("+id+", "+to+")")
		return "t " + id
	}
	var different, refused []string
	for _, values := range c.Equal {
		add(values[0], values[1])
		different = append(different, add(values[0], "NULL"))
	}
	for _, values := range c.Differ {
		different = append(different, add(values[0], values[1]))
	}
	for _, value := range c.Refused {
		refused = append(refused, add(value, "NULL"))
	}
	source.Exec(t, prelude+"INSERT INTO t VALUES "+strings.Join(sourceRows, ", "))
	target.Exec(t, "INSERT INTO t VALUES "+strings.Join(targetRows, ", "))

	pair := NewPair(t, source, target)
	require.ElementsMatch(t, append(different, refused...), pair.Differences(t), "%v\n%v", pair.Source.Rows(t, "t"), pair.Target.Rows(t, "t"))
	outcomes := pair.Mend(t)
	require.ElementsMatch(t, refused, pair.Differences(t), "%v", outcomes)
	for _, name := range refused {
		require.Equal(t, connector.Refused, outcomes[name].Reason, name)
		if target.Engine.Name != Postgres.Name { // whose own messages name the type instead
			require.Contains(t, outcomes[name].Message, "amount")
		}
		require.Equal(t, []string{"NULL"}, target.Query(t, fmt.Sprintf("SELECT amount FROM t WHERE id = %s", name[2:])))
	}
}
