package postgres

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

func TestUniqueValueHeldByAnExtraWithAChild(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE account (id int PRIMARY KEY, email text NOT NULL CONSTRAINT one_email UNIQUE);
		CREATE TABLE post (id int PRIMARY KEY, account int NOT NULL REFERENCES account ON DELETE CASCADE);
		INSERT INTO account VALUES (2, 'a@x'); INSERT INTO post VALUES (1, 2)`)
	insert, remove, repoint := r.add("account", "1|a@x"), r.remove("account", "2"), r.put("post", "1|1")
	r.mustAnswer(r.apply(insert),
		verdict{reason: connector.Conflict, says: `one_email is held by public.account "2"`, needs: []string{"account/2"}})
	r.mustAnswer(r.apply(grouped(insert, remove)...),
		verdict{change: 0, reason: connector.Conflict}, verdict{change: 1, reason: connector.Conflict, needs: []string{"post/1"}})
	r.mustApply(grouped(insert, remove, repoint)...)
	r.mustHold("TABLE account", "1|a@x")
	r.mustHold("TABLE post", "1|1")
}

func TestUniqueHolderNamesAllItsReferrersAtOnce(t *testing.T) {
	t.Parallel()
	r := newRepair(t, family("")+"INSERT INTO pet SELECT generate_series(3, 15001), 1")
	outcomes := r.apply(r.remove("owner", "1"))
	r.mustAnswer(outcomes, verdict{reason: connector.Conflict, says: "and 14999 more"})
	require.Len(t, outcomes[0].Needs, 15000)
}

func TestUniqueValueThatChildrenReferToChangesHands(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE unit (id int PRIMARY KEY, code text NOT NULL UNIQUE);
		CREATE TABLE item (id int PRIMARY KEY, unit text REFERENCES unit (code));
		INSERT INTO unit VALUES (2, 'kg'); INSERT INTO item VALUES (1, 'kg')`)
	r.mustApply(r.add("unit", "1|kg"), r.remove("unit", "2"))
	r.mustHold("SELECT * FROM unit, item", "1|kg|1|kg")
}

func TestUniqueHoldersOfEveryKindOfIndex(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE TABLE booking (id int PRIMARY KEY, mail text, seat int, live bool, during int4range, EXCLUDE USING gist (during WITH &&));
		CREATE UNIQUE INDEX ON booking (lower(mail)); CREATE UNIQUE INDEX ON booking (seat) WHERE live;
		INSERT INTO booking VALUES (1, 'Ann', 1, false, NULL), (2, NULL, 1, true, NULL), (3, NULL, NULL, NULL, '[1,5)')`)
	r.mustAnswer(r.apply(r.add("booking", "4|ANN|4|true|NULL"), r.add("booking", "5|NULL|1|true|NULL"),
		r.add("booking", "6|NULL|1|false|[4,9)"), r.add("booking", "7|NULL|1|false|[9,10)")),
		verdict{change: 0, reason: connector.Conflict, needs: []string{"booking/1"}},
		verdict{change: 1, reason: connector.Conflict, needs: []string{"booking/2"}},
		verdict{change: 2, reason: connector.Conflict, needs: []string{"booking/3"}})
}

func TestUniqueKeyThatOnlyTheCollationCallsEqual(t *testing.T) {
	t.Parallel()
	r := newRepair(t, `CREATE COLLATION anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE tag (name text COLLATE anycase PRIMARY KEY); INSERT INTO tag VALUES ('red')`)
	r.mustApply(r.remove("tag", "RED"))
	r.mustAnswer(r.apply(r.add("tag", "Red")), verdict{reason: connector.Conflict, needs: []string{"tag/red"}})
	r.mustApply(r.add("tag", "Red"), r.remove("tag", "red"))
	r.mustHold("TABLE tag", "Red")
}

func TestUniqueValuesShiftedAlongAChain(t *testing.T) {
	t.Parallel()
	r := newRepair(t, "CREATE TABLE seat (id int PRIMARY KEY, place int NOT NULL UNIQUE, own text); INSERT INTO seat SELECT n, n FROM generate_series(1, 300) n")
	r.ignore("seat")
	var changes []connector.Change
	for id := 1; id <= 300; id++ {
		changes = append(changes, r.put("seat", fmt.Sprintf("%d|%d", id, id+1)))
	}
	r.mustApply(changes...)
	r.mustHold("SELECT count(*) FROM seat WHERE place = id + 1", "300")
}

func TestUniqueValuesSwapped(t *testing.T) {
	t.Parallel()
	const (
		child         = "CREATE TABLE coat (peg int REFERENCES peg %s); INSERT INTO coat VALUES (1), (2);"
		deleteTrigger = `CREATE FUNCTION noted() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''fired''; END';
			CREATE TRIGGER noted AFTER DELETE ON peg EXECUTE FUNCTION noted();`
	)
	cascade := fmt.Sprintf(child, "ON DELETE CASCADE")
	for name, c := range map[string]struct {
		label, more string
		ignored     bool
		refusal     string
	}{
		"when deferrable":              {label: "NOT NULL UNIQUE DEFERRABLE", more: cascade + deleteTrigger, ignored: true},
		"through NULL":                 {label: "UNIQUE", more: cascade + deleteTrigger, ignored: true},
		"by reinserting":               {label: "NOT NULL UNIQUE", more: fmt.Sprintf(child, "")},
		"when a check minds NULL":      {label: "UNIQUE CHECK (label IS NOT NULL)", more: fmt.Sprintf(child, "")},
		"not through a cascade":        {label: "NOT NULL UNIQUE", more: cascade, refusal: "would cascade to rows of public.coat"},
		"not through a delete trigger": {label: "NOT NULL UNIQUE", more: cascade + deleteTrigger, refusal: "would fire a delete trigger"},
		"not at the cost of a column":  {label: "NOT NULL UNIQUE", more: fmt.Sprintf(child, ""), ignored: true, refusal: "would lose own"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepair(t, "CREATE TABLE peg (id int PRIMARY KEY, label text "+c.label+", own text); INSERT INTO peg VALUES (1, 'a', 'x'), (2, 'b', 'x');"+c.more)
			own := "|x"
			if c.ignored {
				r.ignore("peg")
				own = ""
			}
			outcomes := r.apply(r.put("peg", "1|b"+own), r.put("peg", "2|a"+own), r.add("peg", "3|c"+own))
			if c.refusal == "" {
				r.mustAnswer(outcomes)
				r.mustHold("SELECT * FROM peg WHERE id < 3", "1|b|x", "2|a|x")
			} else {
				r.mustAnswer(outcomes, verdict{change: 0, reason: connector.Conflict, says: c.refusal}, verdict{change: 1, reason: connector.Conflict, says: "peg_label_key"})
				r.mustHold("SELECT id, label FROM peg", "1|a", "2|b", "3|c")
			}
			r.mustHold("TABLE coat", "1", "2")
		})
	}
}

func TestUniqueValuesSwappedUnderTheirReferrers(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"CASCADE", "NO ACTION"} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			r := newRepair(t, `CREATE TABLE unit (id int PRIMARY KEY, code text UNIQUE);
				CREATE TABLE item (id int PRIMARY KEY, unit text REFERENCES unit (code) ON UPDATE `+action+`);
				INSERT INTO unit VALUES (1, 'kg'), (2, 'm'); INSERT INTO item VALUES (1, 'kg'), (2, 'm')`)
			r.mustApply(r.put("unit", "1|m"), r.put("unit", "2|kg"), r.put("item", "1|m"), r.put("item", "2|kg"))
			r.mustHold("TABLE unit UNION ALL TABLE item", "1|m", "2|kg", "1|m", "2|kg")
		})
	}
}
