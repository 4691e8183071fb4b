package postgres

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/connector/apply"
	"sverka/internal/row"
	"sverka/internal/testkit/pgtest"
)

const notes = "CREATE TABLE note (id int PRIMARY KEY, body text);"

func TestWriteChecksWhatTheAuditSaw(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"INSERT INTO note VALUES (1, 'seen'), (2, 'edited'), (3, 'wanted'), (4, 'new'), (6, 'edited'), (7, 'seen'), (9, 'own')")
	dependency := r.put("note", "9|wanted")
	dependency.Mode = connector.Insert
	r.mustAnswer(r.apply(
		audited(r.put("note", "1|wanted"), "1|seen"),
		audited(r.put("note", "2|wanted"), "2|seen"),
		audited(r.put("note", "3|wanted"), "3|seen"),
		r.add("note", "4|wanted"),
		audited(r.put("note", "5|wanted"), "5|seen"),
		audited(r.remove("note", "6"), "6|seen"),
		audited(r.remove("note", "7"), "7|seen"),
		audited(r.remove("note", "8"), "8|seen"),
		dependency,
	),
		verdict{change: 1, reason: connector.Conflict, says: `it changed on the target since the audit`},
		verdict{change: 3, reason: connector.Conflict, says: "appeared"},
		verdict{change: 4, reason: connector.Conflict, says: "deleted"},
		verdict{change: 5, reason: connector.Conflict, says: "changed"})
	r.mustHold("TABLE note", "1|wanted", "2|edited", "3|wanted", "4|new", "6|edited", "9|own")
}

func TestWriteChecksUnderTheRowsLock(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"INSERT INTO note VALUES (1, 'seen')")
	outcomes, err := r.applyBehind(r.application("UPDATE note SET body = 'edited'"), "COMMIT", audited(r.put("note", "1|wanted"), "1|seen"))
	require.NoError(t, err)
	r.mustAnswer(outcomes, verdict{reason: connector.Conflict, says: "changed"})
	r.mustHold("TABLE note", "1|edited")
}

func TestWriteFillsAroundARowThatAppeared(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"INSERT INTO note VALUES (2, 'own'), (3, 'c')")
	r.mustAnswer(r.apply(r.add("note", "1|a"), r.add("note", "2|b"), r.add("note", "3|c")),
		verdict{change: 1, reason: connector.Conflict, says: "appeared"})
	r.mustHold("TABLE note", "1|a", "2|own", "3|c")
}

func TestWriteHasOneWriterATarget(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes)
	_, err := r.db.openWriteSession(t.Context(), nil, 50*time.Millisecond)
	require.ErrorContains(t, err, "another sverka is writing")

	// The first dies in mid-statement, as it would by kill -9.
	conn := r.writer.conn.PgConn()
	conn.Exec(t.Context(), r.writer.beginning+"SELECT pg_sleep(60)")
	require.NoError(t, conn.Conn().Close())
	repairOf(r.fixture).mustApply(r.add("note", "1|a"))
}

func TestWriteRefusesAReadOnlyTarget(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "ALTER ROLE CURRENT_USER SET default_transaction_read_only = on")
	_, err := f.db.Writer(t.Context(), connector.WriteOptions{})
	require.ErrorContains(t, err, "read-only")
}

func TestWriteBlamesNoRowForALostConnection(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"INSERT INTO note VALUES (1, 'a')")
	changes := []connector.Change{r.add("note", "2|b"), r.put("note", "1|b")}
	outcomes, err := r.applyBehind(r.application("SELECT FROM note FOR UPDATE"),
		fmt.Sprintf("SELECT pg_terminate_backend(%d, 5000); COMMIT", r.writer.conn.PgConn().PID()), changes...)
	require.Error(t, err)
	require.Empty(t, outcomes)
	r.mustHold("TABLE note", "1|a")

	r.mustApply(changes...)
	r.mustHold("TABLE note", "1|b", "2|b")
	r.mustHold("SELECT count(*) "+advisoryLocks, "1")
}

func TestWriteTriesAgainAfterADeadlock(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"CREATE TABLE memo (LIKE note INCLUDING ALL); INSERT INTO note VALUES (1, 'a'); INSERT INTO memo VALUES (1, 'a')")
	// The session that notices a deadlock is the one that fails, so the application is set never to look for one.
	app := r.applicationAt(pgtest.AdminURL(t, r.url), "SET deadlock_timeout = '1h'; SELECT FROM memo FOR UPDATE")
	outcomes, err := r.applyBehind(app, "SELECT FROM note FOR UPDATE; COMMIT", r.put("note", "1|b"), r.put("memo", "1|b"))
	require.NoError(t, err)
	require.Empty(t, outcomes)
	r.mustHold("TABLE note UNION ALL TABLE memo", "1|b", "1|b")
}

func TestWriteGivesUpOnALockThatStays(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"INSERT INTO note VALUES (1, 'a')")
	r.writer.Close()
	r.writer.stallTimeout = 200 * time.Millisecond
	r.application("SELECT FROM note FOR UPDATE")
	_, err := r.try(r.add("note", "2|b"), r.put("note", "1|b"))
	require.ErrorIs(t, err, apply.ErrBusy)
	r.mustHold("TABLE note", "1|a")
}

func TestWriteLosesOnlyTheBadRows(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `
		CREATE TABLE shelf (id int PRIMARY KEY, width int CONSTRAINT wide CHECK (width > 0));
		CREATE TABLE book (id int PRIMARY KEY, shelf int CONSTRAINT shelved REFERENCES shelf DEFERRABLE INITIALLY DEFERRED)`)
	changes := []connector.Change{
		r.add("book", "1|1"), r.add("book", "2|2"), r.add("book", "3|3"), r.add("book", "x|1"),
		r.add("shelf", "1|5"), r.add("shelf", "2|0"),
	}
	changes = append(changes, grouped(r.add("shelf", "4|5"), r.add("book", "4|9"))...)
	r.mustAnswer(r.apply(changes...),
		verdict{change: 1, reason: connector.Refused, says: `shelved ties it to public.shelf "2", which was refused`},
		verdict{change: 2, reason: connector.RefBroken, says: "shelved"},
		verdict{change: 3, reason: connector.Refused, says: "invalid input syntax"},
		verdict{change: 5, reason: connector.Refused, says: `new row for relation "shelf" violates check constraint "wide"`},
		verdict{change: 6, reason: connector.RefBroken, says: "written together"},
		verdict{change: 7, reason: connector.RefBroken, says: "shelved"})
	r.mustHold("TABLE shelf", "1|5")
	r.mustHold("TABLE book", "1|1")
}

func TestWriteHoldsBackAGroupWithAConflict(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"INSERT INTO note VALUES (1, 'edited'), (3, 'c')")
	r.mustAnswer(r.apply(grouped(r.add("note", "2|b"), audited(r.put("note", "1|a"), "1|seen"), r.add("note", "3|c"))...),
		verdict{change: 0, reason: connector.Conflict, says: "its group was refused"},
		verdict{change: 1, reason: connector.Conflict, says: "changed"},
		verdict{change: 2, reason: connector.Conflict, says: "its group was refused"})
	r.mustHold("TABLE note", "1|edited", "3|c")
}

func TestWriteRefusesRowsThatSecurityMayHide(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+`CREATE TABLE memo (LIKE note INCLUDING ALL); INSERT INTO note VALUES (1, 'a'), (2, 'b');
		ALTER TABLE note ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY some_rows ON note USING (id = 1)`)
	r.mustAnswer(r.apply(r.remove("note", "2"), r.add("memo", "1|a"), r.add("note", "3|c")),
		verdict{change: 0, reason: connector.Refused, says: "row-level security"},
		verdict{change: 2, reason: connector.Refused, says: "row-level security"})
	r.mustHold("TABLE memo", "1|a")
}

func TestWriteSetsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE price (id int PRIMARY KEY, amount numeric, label text, loaded text NOT NULL DEFAULT 'default');
		INSERT INTO price VALUES (1, 2.500, 'old', 'own')`)
	r.ignore("price")
	r.mustApply(r.put("price", "1|2.5|new"), r.add("price", "2|2.50|new"))
	r.mustHold("TABLE price", "1|2.500|new|own", "2|2.50|new|default")
}

func TestWriteIdentityAndGeneratedColumns(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE tile (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, serial int GENERATED ALWAYS AS IDENTITY,
			side int, area int GENERATED ALWAYS AS (side * side) STORED);
		INSERT INTO tile (side) VALUES (1), (2), (3)`)
	r.mustApply(r.put("tile", "1|1|5|25"), r.put("tile", "2|20|2|4"), r.add("tile", "7|7|6|36"))
	r.mustAnswer(r.apply(r.put("tile", "3|3|3|10"), r.add("tile", "8|8|2|5")),
		verdict{change: 0, reason: connector.Refused, says: "only in area"},
		verdict{change: 1, reason: connector.Altered, says: "area"})
	r.exec("INSERT INTO tile (side) VALUES (0)")
	r.mustHold("TABLE tile", "1|1|5|25", "2|20|2|4", "3|3|3|9", "7|7|6|36", "8|8|2|4", "9|21|0|0")
}

func TestWritePartitionsAndInheritance(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `
		CREATE TABLE sale (id int, year int) PARTITION BY LIST (year);
		CREATE TABLE sale_1 PARTITION OF sale (PRIMARY KEY (id)) FOR VALUES IN (1);
		CREATE TABLE sale_2 PARTITION OF sale FOR VALUES IN (2);
		CREATE TABLE receipt (sale int CONSTRAINT of_sale REFERENCES sale_1 ON DELETE CASCADE);
		INSERT INTO sale VALUES (1, 1), (2, 2), (3, 1), (4, 2); INSERT INTO receipt VALUES (3);
		CREATE TABLE animal (id int PRIMARY KEY, name text); CREATE TABLE cat () INHERITS (animal);
		INSERT INTO animal VALUES (1, 'a'), (2, 'a'); INSERT INTO cat VALUES (1, 'c'), (2, 'c'), (3, 'c')`)
	r.paired["sale"].Key = []int{0} // as a source that is not partitioned has it
	r.mustAnswer(r.apply(r.put("sale", "1|2"), r.remove("sale", "2"), r.put("sale", "3|2"), r.add("sale", "5|1"), r.add("sale", "6|3")),
		verdict{change: 2, reason: connector.Conflict, says: "of_sale"},
		verdict{change: 4, reason: connector.Refused, says: "no partition"})
	r.mustHold("SELECT tableoid::regclass, id FROM sale", "sale_2|1", "sale_1|3", "sale_2|4", "sale_1|5")
	r.mustHold("TABLE receipt", "3")

	r.mustApply(r.put("animal", "1|b"), r.remove("animal", "2"), r.add("animal", "3|b"))
	r.mustHold("TABLE ONLY animal", "1|b", "3|b")
	r.mustHold("TABLE cat", "1|c", "2|c", "3|c")
}

func TestWriteRefusesAKeyThatTwoRowsHave(t *testing.T) {
	t.Parallel()
	r := newRepair(t, "CREATE TABLE note (id int, body text); INSERT INTO note VALUES (1, 'a'), (1, 'b'), (2, 'a'), (NULL, 'a')")
	r.paired["note"].Key = []int{0}
	r.mustAnswer(r.apply(r.put("note", "1|c"), r.put("note", "2|c"), r.remove("note", r.paired["note"].UID(unspell("NULL|a")))),
		verdict{reason: connector.Conflict, says: "2 rows of the target have this key"})
	r.mustHold("TABLE note", "1|a", "1|b", "2|c")
}

func TestWriteFindsARowByItsDigest(t *testing.T) {
	t.Parallel()
	r := newRepair(t, "CREATE TABLE page (url text PRIMARY KEY, hits int); INSERT INTO page SELECT repeat(c, 2000), 1 FROM unnest('{a,b,c}'::text[]) c")
	gone := r.put("page", strings.Repeat("a", 2000)+"|1")
	require.Regexp(t, "^#sha256:", gone.UID)
	r.mustApply(r.remove("page", gone.UID), r.put("page", strings.Repeat("b", 2000)+"|2"))
	r.mustHold("SELECT left(url, 1), hits FROM page", "b|2", "c|1")
}

func TestWriteCountsCopiesInAMultiset(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE log (n int, line text, at json);
		INSERT INTO log VALUES (1, 'a', '{}'), (2, NULL, '{}'), (2, NULL, '{ }'), (2, NULL, '{}'), (3, 'c', '{}')`)
	nth := func(mode connector.Mode, text string, n int) connector.Change {
		change := r.put("log", text)
		change.Mode, change.UID = mode, row.CopyUID(change.View.Hash(change.Values), n)
		return change
	}
	r.mustApply(nth(connector.Upsert, "1|a|{}", 3), nth(connector.Upsert, "1|a|{}", 2), nth(connector.Upsert, "3|c|{}", 1),
		nth(connector.Upsert, "NULL|d|[]", 2))
	r.mustApply(nth(connector.Delete, "2|NULL|{}", 2), nth(connector.Delete, "2|NULL|{}", 3), nth(connector.Delete, "3|c|{}", 2))
	r.mustHold("SELECT n, line, count(*) FROM log GROUP BY 1, 2", "1|a|3", "2|NULL|1", "3|c|1", "NULL|d|2")
}
