package conformance_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
	"sverka/internal/testkit/enginetest"
)

func TestWritersWithUnlikeOwnersShareATarget(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pairs := map[string][2]connector.Owner{
			"a twin":                    {{"shop=7"}, {"shop=07"}},
			"the whole after a shop":    {{"shop=7"}, nil},
			"a shop after the whole":    {nil, {"shop=7"}},
			"a shop after its own till": {{"shop=7", "till=1"}, {"shop=7"}},
		}
		for name, owners := range pairs {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				db := engine.New(t, "CREATE TABLE t (id integer)").Open(t)
				open := func(owner connector.Owner) connector.Writer {
					writer, err := db.Writer(t.Context(), connector.WriteOptions{Owner: owner})
					require.NoError(t, err)
					return writer
				}
				first := open(owners[0])
				if owners[0] != nil {
					open(connector.Owner{"shop=8"}).Close()
				}
				_, err := db.Writer(t.Context(), connector.WriteOptions{Owner: owners[1]})
				require.ErrorContains(t, err, "is writing to")
				first.Close()
				open(owners[1]).Close()
			})
		}
	})
}

func TestALookupGivesOnlyAViewsOwnRows(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		side := enginetest.Alone(t, engine.New(t, `CREATE TABLE t (id integer, gone integer, shop integer, PRIMARY KEY (shop, id));
			INSERT INTO t VALUES (1, 0, 1), (2, 1, 1), (2, 0, 2), (3, 0, 2)`).Open(t))
		outside := func(where string, constants ...connector.Constant) map[string]bool {
			whole := side.Views["t"]
			view := &connector.View{Table: whole.Table, Columns: whole.Columns[:2], Key: []int{0}, Where: where, Constants: constants}
			found := map[string]bool{}
			require.NoError(t, connector.Lookup(t.Context(), side.Begin(t), view, []string{"1", "2", "3"}, func(uid string, r connector.Row) error {
				require.NotContains(t, found, uid)
				found[uid] = r.Outside
				return nil
			}))
			return found
		}
		shop := connector.Constant{Column: "shop", Value: row.Value{Text: "1"}}
		require.Equal(t, map[string]bool{"1": false}, outside("shop = 1 AND gone = 0"))
		require.Equal(t, map[string]bool{"1": false, "2": false}, outside("", shop))
		require.Equal(t, map[string]bool{"1": false, "2": true}, outside("gone = 0", shop))
	})
}

func TestAConstantThatItsColumnCannotHoldWritesNothing(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const script = "CREATE TABLE t (id integer PRIMARY KEY, shop numeric(4, 0))"
		db := engine.New(t, script)
		side := enginetest.Alone(t, db.Open(t))
		view := side.Views["t"]
		view.Columns = view.Columns[:1]
		view.Constants = []connector.Constant{{Column: "shop", Value: row.Value{Text: "1.00000000000000000000001"}}}
		insert := connector.Change{View: view, UID: "1", Mode: connector.Upsert, Values: []row.Value{{Text: "1"}}, IfMatch: connector.Absent}
		outcomes := side.Apply(t, connector.WriteOptions{}, []connector.Change{insert})
		require.Len(t, outcomes, 1)
		require.Contains(t, outcomes[0].Message, "cannot hold")
		require.Empty(t, db.Query(t, "SELECT id FROM t"))
	})
}
