package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATriggerThatRewritesARowWithNoKeyIsNamed(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table visit (page text, seen int); insert into visit values ('old', 1)",
		"insert into visit values ('a', 1), ('b', 2), ('kept', 9)", `
		create function stamp() returns trigger language plpgsql as 'begin new.seen = 9; return new; end';
		create trigger stamp before insert on visit for each row execute function stamp()`)
	require.Contains(t, p.run(1, "sync").stderr, "a trigger changed seen, which")
	require.Equal(t, "kept old", value(t, p.target, "select page from visit order by 1"))
}

func TestATableWithNoColumnsGetsItsNumberOfRows(t *testing.T) {
	t.Parallel()
	p := newPair(t, "create table few (); create table many (); insert into few default values; insert into many default values",
		"insert into many select from generate_series(1, 2)", "insert into few default values")
	p.run(0, "sync", "--extra", "delete")
	p.requireEqual()
}
