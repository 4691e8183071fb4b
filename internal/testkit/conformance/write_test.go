package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/testkit/conformance"
	"sverka/internal/testkit/enginetest"
)

// drifted makes two databases of one schema, and answers the target too.
func drifted(t *testing.T, engine enginetest.Engine, schema, source, target string) (enginetest.Pair, *enginetest.DB) {
	t.Helper()
	db := engine.New(t, schema+target)
	return enginetest.NewPair(t, engine.New(t, schema+source), db), db
}

const family = `
	CREATE TABLE parent (id integer PRIMARY KEY, name varchar(10) NOT NULL UNIQUE);
	CREATE TABLE child (id integer PRIMARY KEY, parent integer, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);`

func TestWriting(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		conformance.Writing(t, func(t *testing.T) enginetest.Pair {
			pair, _ := drifted(t, engine, family,
				"INSERT INTO parent VALUES (1, 'a'), (2, 'b'); INSERT INTO child VALUES (1, 1)", "INSERT INTO parent VALUES (2, 'x'), (3, 'c')")
			return pair
		})
	})
}

func TestFillingAnEmptyCopy(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, shop, "", "DELETE FROM purchase; DELETE FROM customer; DELETE FROM tag; DELETE FROM log")
		pair.MustMend(t)
		require.Equal(t, []string{"-3|O'Neil 😀", "1|Анна", "2|"}, db.Query(t, "SELECT id, name FROM customer ORDER BY id"))
	})
}

func TestABatchLargerThanAStatement(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		rows := func(from, to int, name string) string {
			var tuples []string
			for i := from; i < to; i++ {
				tuples = append(tuples, fmt.Sprintf("(%d, '%s%d')", i, name, i))
			}
			return "INSERT INTO parent VALUES " + strings.Join(tuples, ", ")
		}
		pair, db := drifted(t, engine, family, rows(0, 1200, "new"), rows(600, 1800, "old"))
		pair.MustMend(t)
		require.Equal(t, []string{"1200|1199"}, db.Query(t, "SELECT count(*), max(id) FROM parent WHERE name LIKE 'new%'"))
	})
}

func TestAChangedParentKeepsItsChildren(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, family+"INSERT INTO parent VALUES (1, 'a'); INSERT INTO child VALUES (1, 1);",
			"", "UPDATE parent SET name = 'A'")
		pair.MustMend(t)
		require.Equal(t, []string{"1|1"}, db.Query(t, "SELECT * FROM child"))
	})
}

func TestARowChangedSinceTheAuditIsLeftAlone(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, family,
			"INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (4, 'd')", "INSERT INTO parent VALUES (1, 'x'), (3, 'c')")
		changes := pair.Changes(t)
		db.Exec(t, "UPDATE parent SET name = upper(name); INSERT INTO parent VALUES (2, 'mine')")
		outcomes := pair.Apply(t, changes)
		for _, name := range []string{"parent 1", "parent 2", "parent 3"} {
			require.Equal(t, connector.Conflict, outcomes[name].Reason, name)
		}
		require.Equal(t, []string{"1|X", "2|mine", "3|C", "4|d"}, db.Query(t, "SELECT * FROM parent ORDER BY id"))
	})
}

func TestADeleteNeverCascades(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, family, "", `
			CREATE TABLE unpaired (parent integer, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE SET NULL);
			INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c'); INSERT INTO child VALUES (1, 1); INSERT INTO unpaired VALUES (2)`)
		changes := pair.Changes(t)
		db.Exec(t, "INSERT INTO child VALUES (9, 3)")
		outcomes := pair.Apply(t, changes)
		require.Len(t, outcomes, 2)
		require.Contains(t, outcomes["parent 2"].Message, "unpaired")
		require.Equal(t, []connector.RowID{{View: pair.Target.Views["child"], UID: "9"}}, outcomes["parent 3"].Needs)
		require.Equal(t, []string{"2", "3"}, db.Query(t, "SELECT id FROM parent ORDER BY id"))
		require.Equal(t, []string{"9|3|2"}, db.Query(t, "SELECT * FROM child, unpaired"))
	})
}

func TestADeleteSparesAChildCommittedMeanwhile(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, `CREATE TABLE parent (id integer PRIMARY KEY, code integer UNIQUE);
			CREATE TABLE child (code integer, FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE);`,
			"", "INSERT INTO parent VALUES (1, 7)")
		changes := pair.Changes(t)
		tx, err := db.SQL.Begin()
		require.NoError(t, err)
		_, err = tx.Exec("INSERT INTO child VALUES (7)")
		require.NoError(t, err)
		committed := make(chan error, 1)
		go func() { committed <- errors.Join(db.AwaitBlocked(t.Context()), tx.Commit()) }()
		require.Equal(t, connector.Conflict, pair.Apply(t, changes)["parent 1"].Reason)
		require.NoError(t, <-committed)
		require.Equal(t, []string{"7"}, db.Query(t, "SELECT * FROM child"))
	})
}

func TestOneBadRowFailsAlone(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		db := engine.New(t, `CREATE TABLE parent (id integer PRIMARY KEY);
			CREATE TABLE item (id integer PRIMARY KEY, parent integer, n integer NOT NULL, CONSTRAINT positive CHECK (n > 0),
				FOREIGN KEY (parent) REFERENCES parent (id))`)
		pair := enginetest.NewPair(t, engine.New(t, `CREATE TABLE item (id integer PRIMARY KEY, parent integer, n integer);
			INSERT INTO item VALUES (1, NULL, 1), (2, NULL, -1), (3, 404, 1), (4, NULL, NULL), (5, NULL, 5)`), db)
		outcomes := pair.Mend(t)
		require.Contains(t, outcomes["item 2"].Message, "positive")
		require.Equal(t, connector.RefBroken, outcomes["item 3"].Reason)
		require.Equal(t, connector.Refused, outcomes["item 4"].Reason)
		require.Equal(t, []string{"1", "5"}, db.Query(t, "SELECT id FROM item ORDER BY id"))
	})
}

func TestCyclesAreInsertedAndDeleted(t *testing.T) {
	for _, action := range []string{"NO ACTION", "RESTRICT", "CASCADE"} {
		t.Run(action, func(t *testing.T) {
			enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
				pair, db := drifted(t, engine,
					"CREATE TABLE node (id integer PRIMARY KEY, next integer, FOREIGN KEY (next) REFERENCES node (id) ON DELETE "+action+");",
					"INSERT INTO node VALUES (1, NULL), (2, 1), (3, 2), (4, 4); UPDATE node SET next = 3 WHERE id = 1",
					"INSERT INTO node VALUES (7, NULL), (8, 7), (9, 9); UPDATE node SET next = 8 WHERE id = 7")
				pair.MustMend(t)
				require.Equal(t, []string{"1|3", "2|1", "3|2", "4|4"}, db.Query(t, "SELECT * FROM node ORDER BY id"))
			})
		})
	}
}

func TestACycleOfRequiredKeysIsWrittenWholeOrRefused(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine,
			"CREATE TABLE node (id integer PRIMARY KEY, next integer NOT NULL, CONSTRAINT ring FOREIGN KEY (next) REFERENCES node (id));",
			"INSERT INTO node VALUES (1, 1), (2, 1); UPDATE node SET next = 2 WHERE id = 1", "")
		if engine.Name != enginetest.MySQL.Name {
			pair.MustMend(t)
			return
		}
		require.Contains(t, pair.Mend(t)["node 1"].Message, "ring")
		require.Empty(t, db.Query(t, "SELECT * FROM node"))
	})
}

func TestUniqueValuesAreSwapped(t *testing.T) {
	for _, required := range []string{"NULL", "NOT NULL"} {
		t.Run(required, func(t *testing.T) {
			enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
				pair, _ := drifted(t, engine, "CREATE TABLE seat (id integer PRIMARY KEY, place integer "+required+" UNIQUE);",
					"INSERT INTO seat VALUES (1, 10), (2, 20), (3, 30)", "INSERT INTO seat VALUES (1, 20), (2, 30), (3, 10)")
				pair.MustMend(t)
			})
		})
	}
}

func TestASwapThatWouldCascadeIsRefused(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		const children = "; INSERT INTO child VALUES (1, 1), (2, 2)"
		pair, db := drifted(t, engine, family,
			"INSERT INTO parent VALUES (1, 'a'), (2, 'b')"+children, "INSERT INTO parent VALUES (1, 'b'), (2, 'a')"+children)
		require.Len(t, pair.Mend(t), 2)
		require.Equal(t, []string{"1|1", "2|2"}, db.Query(t, "SELECT * FROM child ORDER BY id"))
	})
}

func TestAnExtraHoldsAUniqueValueAndHasAChild(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, family,
			"INSERT INTO parent VALUES (1, 'a'); INSERT INTO child VALUES (5, 1)",
			"INSERT INTO parent VALUES (2, 'a'); INSERT INTO child VALUES (5, 2)")
		insert := pair.Changes(t)[1:2]
		require.Equal(t, []connector.RowID{{View: pair.Target.Views["parent"], UID: "2"}}, pair.Apply(t, insert)["parent 1"].Needs)
		pair.MustMend(t)
		require.Equal(t, []string{"5|1"}, db.Query(t, "SELECT * FROM child"))
	})
}

func TestAMultisetGainsAndLosesSingleCopies(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, "CREATE TABLE log (line varchar(10), level double precision, extra {json});",
			`INSERT INTO log VALUES ('a', 0.1, '[1]'), ('b', NULL, NULL), ('b', NULL, NULL), ('c', 1, NULL), ('d', 1, NULL)`,
			`INSERT INTO log VALUES ('a', 0.1, '[1]'), ('a', 0.1, '[1]'), ('a', 0.1, '[1]'), ('b', NULL, NULL),
				('c', 1, NULL), ('C', 1, NULL), ('d', 1, NULL), ('d ', 1, NULL)`)
		pair.MustMend(t)
		require.ElementsMatch(t, []string{"a", "b", "b", "c", "d"}, db.Query(t, "SELECT line FROM log"))
	})
}

func TestAKeyThatIsNotUniqueOnTheTarget(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		db := engine.New(t, "CREATE TABLE city (code varchar(5), n integer); INSERT INTO city VALUES ('a', 0), ('A', 0), ('b', 0), ('b', 1)")
		pair := enginetest.NewPair(t,
			engine.New(t, "CREATE TABLE city (code varchar(5) PRIMARY KEY, n integer); INSERT INTO city VALUES ('a', 7), ('b', 7)"), db)
		outcomes := pair.Mend(t)
		require.Len(t, outcomes, 1)
		require.Contains(t, outcomes["city b"].Message, "2 rows")
		require.ElementsMatch(t, []string{"a|7", "b|0", "b|1"}, db.Query(t, "SELECT * FROM city"))
	})
}

func TestGeneratedColumnsAndCounters(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine,
			"CREATE TABLE item (id {serial} PRIMARY KEY, n integer, twice integer GENERATED ALWAYS AS (n * 2) STORED);",
			"INSERT INTO item (id, n) VALUES (1, 5), (41, 6), (2, 0); UPDATE item SET id = 0 WHERE id = 2", "INSERT INTO item (id, n) VALUES (1, 4)")
		pair.MustMend(t)
		db.Exec(t, "INSERT INTO item (n) VALUES (7)")
		require.Equal(t, []string{"0|0", "1|10", "41|12", "42|14"}, db.Query(t, "SELECT id, twice FROM item ORDER BY id"))
	})
}

func TestATriggersWorkIsNamed(t *testing.T) {
	shout := map[string]string{
		"postgres": `CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.name := upper(NEW.name); RETURN NEW; END';
			CREATE TRIGGER shout BEFORE INSERT ON parent FOR EACH ROW EXECUTE FUNCTION shout()`,
		"mysql":  "CREATE TRIGGER shout BEFORE INSERT ON parent FOR EACH ROW SET NEW.name = upper(NEW.name)",
		"sqlite": "CREATE TRIGGER shout AFTER INSERT ON parent BEGIN UPDATE parent SET name = upper(name) WHERE id = NEW.id; END",
	}
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, family, "INSERT INTO parent VALUES (1, 'a')", shout[engine.Name])
		outcome := pair.Mend(t)["parent 1"]
		require.Equal(t, connector.Altered, outcome.Reason)
		require.Contains(t, outcome.Message, "name")

		db.Exec(t, "DELETE FROM parent")
		outcomes := pair.Target.Apply(t, connector.WriteOptions{TriggersOff: true}, pair.Changes(t))
		db.Exec(t, "INSERT INTO parent VALUES (2, 'b')")
		if engine.Name == enginetest.MySQL.Name {
			require.Contains(t, outcomes[0].Message, "cannot turn triggers off")
			return
		}
		require.Empty(t, outcomes)
		require.Equal(t, []string{"a", "B"}, db.Query(t, "SELECT name FROM parent ORDER BY id"), "the trigger is on again")
	})
}

func TestAWriterOutlivesACancelledBatch(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		pair, db := drifted(t, engine, family, "INSERT INTO parent VALUES (1, 'a'), (2, 'b')", "INSERT INTO parent VALUES (2, 'x')")
		changes := pair.Changes(t)
		writer, err := pair.Target.Writer(t.Context(), connector.WriteOptions{})
		require.NoError(t, err)
		defer writer.Close()

		holder, err := db.SQL.Begin()
		require.NoError(t, err)
		_, err = holder.Exec("UPDATE parent SET name = 'y'")
		require.NoError(t, err)
		brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err = writer.Apply(brief, nil, changes)
		require.Error(t, err)
		require.NoError(t, holder.Rollback())
		require.Equal(t, []string{"2|x"}, db.Query(t, "SELECT * FROM parent"))

		outcomes, err := writer.Apply(t.Context(), nil, changes)
		require.NoError(t, err)
		require.Empty(t, outcomes)
		require.Empty(t, pair.Differences(t))
	})
}
