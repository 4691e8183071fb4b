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
