package postgres

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

func triggerOn(name, when, body string) string {
	return "CREATE FUNCTION " + name + "() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + body + " END $$;" +
		"CREATE TRIGGER " + name + " " + when + " FOR EACH ROW EXECUTE FUNCTION " + name + "();"
}

func TestTriggerThatRewritesIsNamed(t *testing.T) {
	t.Parallel()
	r := newRepair(t, "CREATE TABLE doc (id int PRIMARY KEY, title varchar(3), stamp text, late text); INSERT INTO doc VALUES (1, 'a', 'x', 'x');"+
		triggerOn("stamp", "BEFORE UPDATE OF title ON doc", "NEW.stamp = 'now'; RETURN NEW;")+
		triggerOn("late", "AFTER INSERT ON doc", "UPDATE doc SET late = 'now' WHERE id = NEW.id; RETURN NULL;"))
	r.mustAnswer(r.apply(r.put("doc", "1|b|x|x"), r.add("doc", "2|b|x|x"), r.add("doc", "3|b|x|now"), r.add("doc", "4|abc |x|x")),
		verdict{change: 0, reason: connector.Altered, says: "a trigger changed stamp"},
		verdict{change: 1, reason: connector.Altered, says: "a trigger changed late"},
		verdict{change: 3, reason: connector.Refused, says: "cut or round its value of title"})
	r.mustHold("TABLE doc", "1|b|now|x", "2|b|x|now", "3|b|x|now")
}

func TestTriggerThatSwallowsIsUndone(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"CREATE TABLE diverted (id int); INSERT INTO note VALUES (1, 'a'), (2, 'a'), (3, 'a');"+
		triggerOn("divert", "BEFORE INSERT OR UPDATE OR DELETE ON note",
			"INSERT INTO diverted VALUES (coalesce(NEW.id, OLD.id)); RETURN CASE WHEN NEW.body = 'fine' THEN NEW END;"))
	r.mustAnswer(r.apply(r.put("note", "1|b"), r.remove("note", "2"), r.put("note", "3|fine"), r.add("note", "4|b"), r.add("note", "5|fine")),
		verdict{change: 0, reason: connector.Refused, says: "undid the change to body"},
		verdict{change: 1, reason: connector.Refused, says: "kept it from being deleted"},
		verdict{change: 3, reason: connector.Refused, says: "not there once written"})
	r.mustHold("TABLE note", "1|a", "2|a", "3|fine", "5|fine")
	r.mustHold("TABLE diverted", "3", "5")
}

func TestRulesAct(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+"CREATE RULE no_secrets AS ON INSERT TO note WHERE NEW.body = 'secret' DO INSTEAD NOTHING")
	r.mustAnswer(r.apply(r.add("note", "1|secret"), r.add("note", "2|open")), verdict{reason: connector.Refused, says: "rule"})
	r.mustHold("TABLE note", "2|open")
}

func TestTriggersOffKeepsForeignKeysAndRestoresEachMode(t *testing.T) {
	t.Parallel()
	r := newRepair(t, notes+`
		CREATE TABLE hit (id int PRIMARY KEY, note int REFERENCES note) PARTITION BY RANGE (id);
		CREATE TABLE hit_1 PARTITION OF hit FOR VALUES FROM (0) TO (10);
		CREATE TABLE hit_2 PARTITION OF hit FOR VALUES FROM (10) TO (20);
		CREATE TABLE hit_3 PARTITION OF hit DEFAULT;`+
		triggerOn("everywhere", "BEFORE INSERT ON hit", "RAISE 'fired';")+
		triggerOn("standby", "AFTER INSERT ON hit_1", "RAISE 'fired';")+`
		ALTER TABLE hit_2 ENABLE ALWAYS TRIGGER everywhere; ALTER TABLE hit_3 DISABLE TRIGGER everywhere;
		ALTER TABLE hit_1 ENABLE REPLICA TRIGGER standby`)
	r.mustAnswer(r.apply(r.add("hit", "1|NULL")), verdict{reason: connector.Refused, says: "fired"})

	r.writer.options.TriggersOff = true
	r.mustAnswer(r.apply(r.add("hit", "1|NULL"), r.add("hit", "11|NULL"), r.add("hit", "21|5")), verdict{change: 2, reason: connector.RefBroken})
	r.mustHold("SELECT id FROM hit", "1", "11")
	r.mustHold("SELECT tgrelid::regclass, tgname, tgenabled FROM pg_trigger WHERE NOT tgisinternal",
		"hit|everywhere|O", "hit_1|everywhere|O", "hit_2|everywhere|A", "hit_3|everywhere|D", "hit_1|standby|R")
}

func TestSequencesMoveOnAndNeverBack(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `
		CREATE SEQUENCE "free 'one'"; CREATE SEQUENCE down INCREMENT -1; CREATE SEQUENCE ahead START 100; CREATE SEQUENCE tens START 3 INCREMENT 10;
		CREATE SEQUENCE of_domain; CREATE DOMAIN counted AS int DEFAULT nextval('of_domain');
		CREATE TABLE n (id serial PRIMARY KEY, free numeric DEFAULT nextval('"free ''one''"')::int, down int DEFAULT nextval('down'),
			ahead int DEFAULT nextval('ahead'), tens int DEFAULT nextval('tens'), counted counted)`)
	r.mustApply(r.add("n", "1|7|-7|5|25|4"), r.add("n", "-1|2|3|6|24|2"))
	r.mustHold("WITH new AS (INSERT INTO n DEFAULT VALUES RETURNING *) SELECT * FROM new", "2|8|-8|100|33|5")
	require.Empty(t, r.warnings)
}

func TestSequenceThatCannotBeAdvancedIsAWarning(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE SEQUENCE code; CREATE TABLE bill (id serial PRIMARY KEY, code text DEFAULT 'B-' || nextval('code'));
		REVOKE UPDATE ON bill_id_seq FROM CURRENT_USER`)
	r.mustApply(r.add("bill", "5|B-5"))
	r.mustApply(r.add("bill", "6|B-6"))
	require.Len(t, r.warnings, 2)
	require.Contains(t, r.warnings[0]+r.warnings[1], "bill.code is made from the sequence public.code")

	statement := regexp.MustCompile(`run: (.*;)`).FindStringSubmatch(r.warnings[0] + "\n" + r.warnings[1])[1]
	r.exec("GRANT UPDATE ON bill_id_seq TO CURRENT_USER;" + statement)
	r.mustHold("SELECT nextval('bill_id_seq')", "7")
}
