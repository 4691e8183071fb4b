package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/enginetest"
)

// The target's rows are too wide for one transaction, and the extras among them refer to each other across its parts.
func TestWideRowsAreDeletedAndShrunkInSeveralTransactions(t *testing.T) {
	const schema = `CREATE TABLE doc (id integer PRIMARY KEY, parent integer, content {bytes}, FOREIGN KEY (parent) REFERENCES doc (id));
		INSERT INTO doc VALUES (1, NULL, NULL), (2, NULL, NULL), (3, NULL, NULL);`
	megabytes := map[string]string{"postgres": "convert_to(repeat('x', 2000000), 'UTF8')", "mysql": "repeat('x', 2000000)", "sqlite": "zeroblob(2000000)"}
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		var extras strings.Builder
		for id := 10; id < 30; id++ {
			parent := id - 1
			if id == 10 {
				parent = 1
			}
			fmt.Fprintf(&extras, "INSERT INTO doc VALUES (%d, %d, NULL);", id, parent)
		}
		source := engine.New(t, schema)
		target := engine.New(t, schema+extras.String()+"UPDATE doc SET content = "+megabytes[engine.Name]+" WHERE id > 1")

		require.EqualValues(t, 22, pairOf(t, source.URL, target.URL).run(0, "sync", "--extra", "delete", "--no-bodies").Applied)
		require.Equal(t, []string{"3|0"}, target.Query(t, "SELECT count(*), count(content) FROM doc"))
	})
}
