package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/enginetest"
)

const tillsConfig = "../../examples/tills.yaml"

// newTill makes a till with 50 receipts of two lines each. Every till has the same ids, and its own quantity.
func newTill(t *testing.T, quantity int) *enginetest.DB {
	return enginetest.SQLite.New(t, fmt.Sprintf(`
		create table receipt (id integer primary key, number text not null unique, total numeric(12, 2) not null, printed boolean);
		create table receipt_line (id integer primary key, receipt_id integer not null references receipt, product text, quantity integer);
		with recursive n(i) as (select 1 union all select i + 1 from n where i < 50) insert into receipt select i, 'R-' || i, i * 1.25, 1 from n;
		insert into receipt_line select id, id, 'tea', %d from receipt union all select id + 50, id, 'bread', %[1]d from receipt`, quantity))
}

func newOffice(t *testing.T, engine enginetest.Engine) *enginetest.DB {
	schema, err := os.ReadFile("../../examples/tills.sql")
	require.NoError(t, err)
	return engine.New(t, string(schema))
}

func TestTillsFeedOneOfficeAtOnce(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, engine enginetest.Engine) {
		office, broker := newOffice(t, engine), brokertest.Start(t)
		tills := []*enginetest.DB{newTill(t, 1), newTill(t, 2), newTill(t, 3)}
		runAll := func(args ...string) {
			var running []*process
			for i, till := range tills {
				flags := []string{"--source", till.URL, "--target", office.URL, "--broker", broker.URL, "--config", tillsConfig, "--var", "SHOP=" + strconv.Itoa(i+1)}
				running = append(running, start(t, []string{"SVERKA_TOKEN=" + broker.Token}, append(args, flags...)...))
			}
			for _, p := range running {
				require.Zero(t, p.wait(), p.stdout.String())
			}
		}
		const lines = "select shop, count(*), sum(quantity) from receipt_line group by shop order by shop"
		runAll("sync")
		require.Equal(t, []string{"1|100|100", "2|100|200", "3|100|300"}, office.Query(t, lines))

		tills[0].Exec(t, "delete from receipt_line where receipt_id = 1; delete from receipt where id = 1")
		tills[1].Exec(t, "update receipt_line set quantity = 12 where id = 1")
		tills[2].Exec(t, "update receipt set number = 'void' where id = 1; update receipt set number = 'R-1' where id = 2")
		runAll("sync", "--extra", "delete")
		require.Equal(t, []string{"1|98|98", "2|100|210", "3|100|300"}, office.Query(t, lines))
		require.Equal(t, []string{"2|1", "3|2"}, office.Query(t, "select shop, id from receipt where number = 'R-1' order by shop"))
		runAll("audit")
	})
}

func TestShopsWithOnePathGetLinksOfTheirOwn(t *testing.T) {
	t.Parallel()
	till, office, broker := newTill(t, 1), newOffice(t, enginetest.SQLite), brokertest.Start(t)
	for _, shop := range []string{"SHOP=1", "SHOP=2"} {
		audit := start(t, []string{"SVERKA_TOKEN=" + broker.Token},
			"audit", "--source", till.URL, "--target", office.URL, "--broker", broker.URL, "--config", tillsConfig, "--var", shop)
		require.Equal(t, 1, audit.wait())
	}
	require.Len(t, brokertest.Call[protocol.Page[map[string]any]](t, broker, "GET", "/links", nil).Items, 2)
}

func TestAgentsMustAgreeOnTheirVariables(t *testing.T) {
	t.Parallel()
	office := newOffice(t, enginetest.Postgres)
	p := pairOf(t, newTill(t, 1).URL, office.URL)
	source := p.agent(protocol.Source, "--repair", "--config", tillsConfig, "--var", "SHOP=1")
	target := p.agent(protocol.Target, "--repair", "--config", tillsConfig, "--var", "SHOP=2")
	eventually(t, "the refusal", func() bool {
		return strings.Contains(source.stderr.String()+target.stderr.String(), "--var values")
	})
	source.kill()
	target.kill()
	require.Empty(t, office.Query(t, "select shop from receipt"))

	p.agent(protocol.Target, "--repair", "--config", tillsConfig, "--var", "SHOP=1")
	p.agent(protocol.Source, "--repair", "--config", tillsConfig, "--var", "SHOP=1")
	eventually(t, "the load", func() bool { return len(office.Query(t, "select id from receipt_line where shop = 1")) == 100 })
}
