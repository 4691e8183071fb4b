package web_test

import (
	"context"
	"fmt"
	"html"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/agent"
	"sverka/internal/client"
	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/connector/engines"
	"sverka/internal/display"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

// shopTables are in the order of their references.
var shopTables = []struct {
	name    string
	rows    int
	parents []string
}{
	{"region", 3, nil},
	{"address", 4, []string{"region"}},
	{"customer", 5, []string{"address"}},
	{"purchase", 6, []string{"customer"}},
	{"product", 8, nil},
	{"line", 14, []string{"purchase", "product"}},
}

// driftedShop is two databases. The target lacks some rows and refuses some of those, and the source has lost some parents.
type driftedShop struct {
	source, target string
	refs           map[protocol.ObjectKey][]protocol.ObjectKey
}

func rowKey(table string, id int) protocol.ObjectKey {
	return protocol.ObjectKey{Entity: "public." + table, UID: protocol.Text(fmt.Sprint(id))}
}

func newDriftedShop(t *testing.T, random *rand.Rand) driftedShop {
	d := driftedShop{source: pgtest.URL(t), target: pgtest.URL(t), refs: map[protocol.ObjectKey][]protocol.ObjectKey{}}
	var schema, keys, source, target strings.Builder
	sizes := map[string]int{}
	onTarget := map[protocol.ObjectKey]bool{}
	for _, table := range shopTables {
		sizes[table.name] = table.rows
		fmt.Fprintf(&schema, "create table %s (id int primary key);", table.name)
		for _, parent := range table.parents {
			fmt.Fprintf(&schema, "alter table %s add %s int;", table.name, parent)
			fmt.Fprintf(&keys, "alter table %s add foreign key (%s) references %[2]s not valid;", table.name, parent)
		}
		for id := range table.rows {
			key := rowKey(table.name, id)
			values := fmt.Sprint(id)
			onTarget[key] = id == 0 || random.IntN(3) == 0
			for _, parent := range table.parents {
				parentID := min(id, 1) * random.IntN(sizes[parent])
				values += fmt.Sprint(", ", parentID)
				d.refs[key] = append(d.refs[key], rowKey(parent, parentID))
				onTarget[key] = onTarget[key] && onTarget[rowKey(parent, parentID)]
			}
			insert := fmt.Sprintf("insert into %s values (%s);", table.name, values)
			switch fate := random.IntN(14); {
			case onTarget[key]:
				target.WriteString(insert)
			case fate == 0:
				fmt.Fprintf(&target, "alter table %s add check (id <> %d);", table.name, id)
			case fate == 1:
				continue
			}
			source.WriteString(insert)
		}
	}
	pgtest.Exec(t, d.source, schema.String()+source.String()+keys.String())
	pgtest.Exec(t, d.target, schema.String()+target.String()+keys.String())
	return d
}

func rowsOf(t *testing.T, database string) map[protocol.ObjectKey]bool {
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	keys := map[protocol.ObjectKey]bool{}
	for _, table := range shopTables {
		var ids []int
		require.NoError(t, conn.QueryRow(t.Context(), "select array_agg(id) from "+table.name).Scan(&ids))
		for _, id := range ids {
			keys[rowKey(table.name, id)] = true
		}
	}
	return keys
}

func (d driftedShop) needs(child, parent protocol.ObjectKey) bool {
	for _, ref := range d.refs[child] {
		if ref == parent || d.needs(ref, parent) {
			return true
		}
	}
	return false
}

func (d driftedShop) syncLines(t *testing.T, s *sample) *agent.Result {
	open := func(database string) agent.Opener {
		return func(ctx context.Context) (connector.Database, error) { return engines.Open(ctx, database) }
	}
	labels, err := config.Parse("labels.yaml", []byte(`tables: {line: {label: "Line {id}"}, product: {label: "Product {id}"}}`))
	require.NoError(t, err)
	broker := client.New(s.URL, s.Token, nil)
	defer broker.Close()
	result, err := agent.Run(t.Context(), broker.Link(shop), open(d.source), open(d.target), agent.Options{
		Repair: true, NoBodies: true, Config: labels, Selection: pairing.Selection{Include: []string{"line"}},
		Progress: display.Log{Logger: slog.New(slog.DiscardHandler)},
	})
	require.NoError(t, err)
	return result
}

// shownObject is a row of the table on a packet's page.
type shownObject struct {
	key                       protocol.ObjectKey
	order, name, state, later string
	obstacle                  string
	leadsTo                   protocol.ObjectKey
}

var (
	tableRows  = regexp.MustCompile(`<tr><td class="number tick">(.*?)</td><th scope="row">(.*?)</th><td>.*?</td><td>(.*?)</td><td>.*?</td><td>(.*?)</td></tr>`)
	laterState = regexp.MustCompile(` ?later, in \S+ `)
)

func objectLinkedIn(t *testing.T, cell string) protocol.ObjectKey {
	found := hrefs.FindStringSubmatch(cell)
	if found == nil {
		return protocol.ObjectKey{}
	}
	to, err := url.Parse(html.UnescapeString(found[1]))
	require.NoError(t, err)
	return protocol.ObjectKey{Entity: to.Query().Get("object_entity"), UID: protocol.Text(to.Query().Get("object_uid"))}
}

func objectsOn(t *testing.T, page string) []shownObject {
	var objects []shownObject
	for _, cells := range tableRows.FindAllStringSubmatch(page, -1) {
		states := append(laterState.Split(textOf(cells[3]), 2), "")
		objects = append(objects, shownObject{
			key: objectLinkedIn(t, cells[2]), order: cells[1], name: textOf(cells[2]), state: states[0], later: states[1],
			obstacle: textOf(cells[4]), leadsTo: objectLinkedIn(t, cells[4]),
		})
	}
	return objects
}

func TestEachStateOfAPacketIsTrueOfTheDatabases(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := emptyBroker(t)
			d := newDriftedShop(t, rand.New(rand.NewPCG(seed, 0)))
			before := rowsOf(t, d.target)
			result := d.syncLines(t, s)
			inSource := rowsOf(t, d.source)
			onTarget := rowsOf(t, d.target)
			require.EqualValues(t, len(onTarget)-len(before), result.Applied, "the rows that the summary counts")

			admin := s.admin()
			for _, packet := range brokertest.Call[protocol.Page[protocol.Packet]](t, s.Server, "GET", "/packets?"+link, nil).Items {
				objects := objectsOn(t, admin.page("/packets/"+packet.PacketID))
				require.Len(t, objects, protocol.Total(packet.Counts))
				assumed := 0
				for i, o := range objects {
					seen[o.state] = true
					seen["later "+o.later] = true
					d.requireTrue(t, o, inSource, onTarget)
					if o.state == "Not checked" {
						assumed++
					}
					for _, earlier := range objects[:i] {
						require.False(t, o.order != "" && d.needs(earlier.key, o.key), "%+v is loaded before %+v", earlier, o)
					}
				}
				require.Equal(t, assumed, packet.Assumed)
			}
		})
	}
	for _, state := range []string{"Applied", "Not checked", "Failed", "Blocked", "Unavailable", "later Applied"} {
		require.True(t, seen[state], "no seed shows %s", state)
	}
}

func (d driftedShop) requireTrue(t *testing.T, o shownObject, inSource, onTarget map[protocol.ObjectKey]bool) {
	t.Helper()
	about := fmt.Sprintf("%+v", o)
	require.Equal(t, o.state == "Applied", o.order != "", about)
	if o.key.Entity == "public.line" {
		require.Contains(t, o.name, "Line ", about)
	}
	if o.key.Entity == "public.product" && o.state == "Applied" {
		require.Contains(t, o.name, "Product ", about)
	}
	switch o.state {
	case "Applied", "Already there":
		require.True(t, onTarget[o.key], about)
	case "Not checked":
		require.True(t, o.later != "Applied" || onTarget[o.key], about)
	case "Unavailable":
		require.False(t, inSource[o.key], about)
	case "Failed", "Blocked":
		require.Equal(t, onTarget[o.key], o.later == "Applied", about)
		switch {
		case onTarget[o.key]:
			require.Contains(t, o.obstacle, "It has been applied since", about)
		case o.later != "":
			require.Equal(t, o.key, o.leadsTo, about)
		case strings.HasPrefix(o.obstacle, "depends on"):
			require.True(t, d.needs(o.key, o.leadsTo), about)
			require.False(t, onTarget[o.leadsTo], about)
		default:
			require.Contains(t, o.obstacle, "check constraint", about)
		}
	default:
		t.Fatalf("an ended packet shows %s", about)
	}
}
