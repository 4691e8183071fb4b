package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/pgtest"
)

func TestAnAuditOfAShopFindsItsNewPartitions(t *testing.T) {
	t.Parallel()
	p := newPair(t, `
		create table sale (id int primary key, shop text, day date); create table refund (id int primary key, shop text, day date);
		insert into sale values (1, 'a', '2026-01-01'), (2, 'b', '2026-01-01'); insert into refund values (1, 'b', '2026-01-01')`, "", "")
	config := configFile(t, `tables: {sale: {partition: "docs/{shop}/{day:day}"}, refund: {partition: "docs/{shop}/{day:day}"}}`)
	source := p.agent(protocol.Source, "--config", config)
	p.agent(protocol.Target, "--config", config)
	awaitSessions(source, 1)

	pgtest.Exec(t, p.source, `insert into sale values (3, 'a', '2026-01-02'); insert into refund values (2, 'a', '2026-01-02')`)
	p.auditAgain("docs/a/")
	awaitSessions(source, 2)
	require.Equal(t, []string{"missing public.refund 2", "missing public.sale 3"}, p.open())
}
