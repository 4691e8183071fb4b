package postgres

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

// family has owners 1 and 2, and a pet of each, which refers to its owner as told.
func family(action string) string {
	return `CREATE TABLE owner (id int PRIMARY KEY, name text);
		CREATE TABLE pet (id int PRIMARY KEY, owner int CONSTRAINT owned REFERENCES owner ` + action + `);
		INSERT INTO owner VALUES (1, 'a'), (2, 'b'); INSERT INTO pet VALUES (1, 1), (2, 2);`
}

func TestDeleteNeverReachesAReferrer(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"CASCADE", "SET NULL", "RESTRICT", "NO ACTION"} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			r := newRepair(t, family("ON DELETE "+action)+"INSERT INTO owner VALUES (3, 'c'); INSERT INTO pet VALUES (3, 1)")
			r.mustAnswer(r.apply(r.remove("owner", "1"), r.remove("pet", "1"), r.remove("owner", "3")),
				verdict{reason: connector.Conflict, says: `referred to by public.pet "3", through owned`, needs: []string{"pet/3"}})
			r.mustHold("TABLE pet", "2|2", "3|1")

			r.mustApply(r.remove("owner", "1"), r.remove("owner", "2"), r.remove("pet", "2"), r.put("pet", "3|4"), r.add("owner", "4|d"))
			r.mustHold("TABLE owner", "4|d")
			r.mustHold("TABLE pet", "3|4")
		})
	}
}

func TestDeleteChecksTablesOutsideTheRun(t *testing.T) {
	t.Parallel()
	r := newRepair(t, family("ON DELETE CASCADE")+"INSERT INTO owner VALUES (3, 'c'), (4, 'd')")
	delete(r.paired, "pet")
	r.mustAnswer(r.apply(r.remove("owner", "1"), r.remove("owner", "3")),
		verdict{reason: connector.Conflict, says: "public.pet, which is not part of this run"})

	r.exec("REVOKE SELECT ON pet FROM CURRENT_USER")
	r.mustAnswer(r.apply(r.remove("owner", "1"), r.remove("owner", "4")),
		verdict{change: 0, reason: connector.Refused, says: "referrers in public.pet cannot be checked: permission denied"},
		verdict{change: 1, reason: connector.Refused, says: "cannot be checked"})

	r.exec("GRANT SELECT ON pet TO CURRENT_USER; ALTER TABLE pet ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
	r.mustAnswer(r.apply(r.remove("owner", "1")), verdict{reason: connector.Refused, says: "row-level security"})

	r.exec("ALTER TABLE pet DISABLE ROW LEVEL SECURITY")
	r.mustHold("SELECT id FROM owner", "1", "2", "4")
	r.mustHold("TABLE pet", "1|1", "2|2")
}

func TestDeleteSeesAChildInsertedMeanwhile(t *testing.T) {
	t.Parallel()
	r := newRepair(t, family("ON DELETE CASCADE"))
	outcomes, err := r.applyBehind(r.application("INSERT INTO pet VALUES (3, 1)"), "COMMIT", r.remove("owner", "1"), r.remove("pet", "1"))
	require.NoError(t, err)
	r.mustAnswer(outcomes, verdict{reason: connector.Conflict, needs: []string{"pet/3"}})
	r.mustHold("TABLE pet", "2|2", "3|1")
}

func TestDeleteSeesAChildOfItsOwnBatch(t *testing.T) {
	t.Parallel()
	r := newRepair(t, family("ON DELETE CASCADE"))
	r.mustAnswer(r.apply(r.remove("owner", "1"), r.remove("pet", "1"), r.add("pet", "3|1")),
		verdict{reason: connector.Conflict, says: "would cascade to rows of public.pet"})
	r.mustHold("TABLE pet", "2|2", "3|1")
}

func TestDeleteSeesAForeignKeyAddedSinceTheCatalog(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"INSERT INTO note VALUES (1, 'a'), (2, 'b')")
	r.mustApply(r.remove("note", "2"))
	r.exec("CREATE TABLE star (note int REFERENCES note ON DELETE CASCADE); INSERT INTO star VALUES (1)")
	r.mustAnswer(r.apply(r.remove("note", "1")), verdict{reason: connector.Conflict, says: "public.star"})
}

func TestDeleteFindsReferrersAsTheForeignKeyDoes(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE COLLATION anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE tag (name text COLLATE anycase PRIMARY KEY, code char(3) UNIQUE);
		CREATE TABLE by_name (name text COLLATE anycase REFERENCES tag ON DELETE CASCADE);
		CREATE TABLE by_code (day int, code text) PARTITION BY LIST (day);
		CREATE TABLE by_code_1 PARTITION OF by_code (FOREIGN KEY (code) REFERENCES tag (code) ON DELETE CASCADE) DEFAULT;
		INSERT INTO tag VALUES ('red', 'r'), ('tan', 't'); INSERT INTO by_name VALUES ('RED'); INSERT INTO by_code VALUES (1, 't ')`)
	r.mustAnswer(r.apply(r.remove("tag", "red"), r.remove("tag", "tan")),
		verdict{change: 0, reason: connector.Conflict, says: "public.by_name"},
		verdict{change: 1, reason: connector.Conflict, says: "public.by_code "})
}

func TestDeleteRespectsAConfiguredReference(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"CREATE TABLE star (id int PRIMARY KEY, note text); INSERT INTO note VALUES (1, 'a'), (2, 'b'); INSERT INTO star VALUES (7, '1')")
	r.paired["star"].Refs = []connector.Ref{{Columns: []int{1}, Parent: r.paired["note"], ParentColumns: []string{"id"}}}
	r.mustAnswer(r.apply(r.remove("note", "1"), r.remove("note", "2")), verdict{reason: connector.Conflict, needs: []string{"star/7"}})
	r.mustHold("TABLE note", "1|a")
}

func TestUpdateKeepsAParentsChildren(t *testing.T) {
	t.Parallel()
	r := newRepair(t, family("ON DELETE CASCADE"))
	r.mustApply(r.put("owner", "1|z"))
	r.mustHold("TABLE owner", "1|z", "2|b")
	r.mustHold("TABLE pet", "1|1", "2|2")
}

func TestUpdateOfAReferredValueNeverReachesAReferrer(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"CASCADE", "SET NULL", "NO ACTION"} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			r := newRepair(t, `CREATE TABLE unit (id int PRIMARY KEY, code text UNIQUE);
				CREATE TABLE item (id int PRIMARY KEY, unit text REFERENCES unit (code) ON UPDATE `+action+`);
				INSERT INTO unit VALUES (1, 'kg'); INSERT INTO item VALUES (1, 'kg'), (2, 'kg')`)
			r.mustAnswer(r.apply(r.put("unit", "1|kilo"), r.put("item", "1|kilo")),
				verdict{change: 0, reason: connector.Conflict, needs: []string{"item/2"}},
				verdict{change: 1, reason: connector.Conflict})
			r.mustHold("TABLE item", "1|kg", "2|kg")

			r.mustApply(r.put("unit", "1|kilo"), r.put("item", "1|kilo"), r.remove("item", "2"))
			r.mustHold("TABLE item", "1|kilo")
		})
	}
}

func TestWriteACycleOfRequiredKeys(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE shop (id int PRIMARY KEY, boss int NOT NULL);
		CREATE TABLE clerk (id int PRIMARY KEY, shop int NOT NULL REFERENCES shop ON DELETE RESTRICT);
		ALTER TABLE shop ADD FOREIGN KEY (boss) REFERENCES clerk ON DELETE CASCADE`)
	r.mustApply(r.add("shop", "1|1"), r.add("clerk", "1|1"), r.add("clerk", "2|2"), r.add("shop", "2|2"))
	r.mustApply(grouped(r.put("shop", "1|3"), r.add("clerk", "3|3"), r.add("shop", "3|1"))...)
	r.mustApply(r.remove("shop", "2"), r.remove("clerk", "2"))
	r.mustHold("TABLE shop", "1|3", "3|1")
	r.mustHold("TABLE clerk", "1|1", "3|3")
}

func TestWriteOrdersALongChain(t *testing.T) {
	t.Parallel()
	r := newRepair(t, "CREATE TABLE step (id int PRIMARY KEY, next int REFERENCES step, ok bool CHECK (ok)); CREATE INDEX ON step (next)")
	const length, bad = 3000, 1000
	var inserts, deletes []connector.Change
	for id := range length {
		inserts = append(inserts, r.add("step", fmt.Sprintf("%d|%d|%t", id, min(id+1, length-1), id != bad)))
		deletes = append(deletes, r.remove("step", fmt.Sprint(length-1-id)))
	}
	require.Len(t, r.apply(inserts...), bad+1)
	r.mustHold("SELECT min(id), count(*) FROM step", "1001|1999")
	r.mustApply(deletes...)
	r.mustHold("TABLE step")
}

func TestWriteAChangedRowBeforeItsMissingParent(t *testing.T) {
	t.Parallel()
	r := newRepair(t, family(""))
	r.mustAnswer(r.apply(r.put("pet", "1|3")), verdict{reason: connector.RefBroken, says: "owned"})
	r.mustApply(r.put("pet", "1|3"), r.add("owner", "3|c"))
	r.mustHold("TABLE pet", "1|3", "2|2")
}

func TestWriteChecksReferencesByIndexOnceATableHasGrown(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE step (id int PRIMARY KEY, next int REFERENCES step) WITH (autovacuum_enabled = off);
		INSERT INTO step VALUES (0, 0); ANALYZE step`)
	var changes []connector.Change
	for id := range 2000 {
		changes = append(changes, r.add("step", fmt.Sprintf("%d|%d", id+1, id)))
	}
	for i := range 10 {
		require.Empty(t, r.apply(changes[i]))
	}
	require.Empty(t, r.apply(changes[10:]...))

	r.writer.Close() // a session reports its counts as it ends
	require.Eventually(t, func() bool { return r.rowsOf("SELECT n_tup_ins FROM pg_stat_user_tables")[0] == "2001" }, time.Minute, 20*time.Millisecond)
	r.mustHold("SELECT seq_scan < 100 FROM pg_stat_user_tables", "t")
}
