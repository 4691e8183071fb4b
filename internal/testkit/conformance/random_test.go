package conformance_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

// tangle is a script that fills node with a random graph, in which rows have random unique ranks.
func tangle(random *rand.Rand) string {
	ids, ranks := random.Perm(12)[:2+random.IntN(9)], random.Perm(12)
	maybe := func(n int) string {
		if random.IntN(4) == 0 {
			return "NULL"
		}
		return strconv.Itoa(n)
	}
	var inserts, updates strings.Builder
	for i, id := range ids {
		fmt.Fprintf(&inserts, "INSERT INTO node (id, place) VALUES (%d, %s);", id, maybe(ranks[i]))
		fmt.Fprintf(&updates, "UPDATE node SET one = %s, other = %s WHERE id = %d;",
			maybe(ids[random.IntN(len(ids))]), maybe(ids[random.IntN(len(ids))]), id)
	}
	return "UPDATE node SET one = NULL, other = NULL; DELETE FROM node;" + inserts.String() + updates.String()
}

func TestAnyTangleOfOptionalReferencesIsMendedInOneBatch(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const schema = `CREATE TABLE node (id integer PRIMARY KEY, place integer UNIQUE, one integer, other integer,
			FOREIGN KEY (one) REFERENCES node (id) ON DELETE CASCADE, FOREIGN KEY (other) REFERENCES node (id))`
		source, target := enginetest.SQLite.New(t, schema), engine.New(t, schema)
		pair, random := enginetest.NewPair(t, source, target), rand.New(rand.NewPCG(9, 2026))
		for round := range 25 {
			source.Exec(t, tangle(random))
			require.Empty(t, pair.Mend(t), "round %d", round)
			const all = "SELECT * FROM node ORDER BY id"
			require.Equal(t, source.Query(t, all), target.Query(t, all), "round %d", round)
		}
	})
}
