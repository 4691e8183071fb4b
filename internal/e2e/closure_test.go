package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARowBringsALongChainFromTablesThatWereNotAudited(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop+`;
		create table line (id int primary key, purchase int references purchase);
		create table refund (id int primary key, line int references line); insert into refund values (0, null)`, `
		insert into address values (2, 'Ely'); insert into customer values (3, 'Cy', 2); insert into purchase values (3, 3, 30);
		insert into line values (1, 3); insert into refund values (1, 1)`, "")
	require.EqualValues(t, 5, p.run(0, "sync", "--table", "refund").Applied)
	p.requireEqual()
}

func TestARowBringsALongChainFromOneTableThatWasNotAudited(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--table=file", "--incremental"} {
		p := newPair(t, `
			create table folder (id int primary key, parent int references folder); insert into folder values (1, null);
			create table file (id int primary key, folder int references folder, updated_at date not null default '2026-01-01');
			insert into file values (0, 1)`, `
			insert into folder select n, n - 1 from generate_series(2, 25) n; insert into file values (1, 25)`, "")
		p.run(0, "sync", flag)
		p.requireEqual()
	}
}
