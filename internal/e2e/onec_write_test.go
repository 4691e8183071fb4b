package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	onec "sverka/internal/testkit/onectest"
	"sverka/internal/testkit/pgtest"
)

// repairs1C lets a run do all that it can to an infobase.
var repairs1C = []string{"--write-1c", "--post", "--extra", "delete"}

// infobases are a pair with a stand-in as its target.
type infobases struct {
	*pair

	from, to *onec.Server
}

// newInfobases returns two equal infobases with so many orders.
func newInfobases(t *testing.T, orders int) *infobases {
	t.Helper()
	b := &infobases{from: onec.Start(t), to: onec.Start(t)}
	b.from.Fill(orders)
	b.to.Fill(orders)
	b.to.AllowWrites()
	b.pair = pairOf(t, b.from.URL, b.to.URL)
	return b
}

// The new order and all that it needs. A child has a lower key than its parent, so that no order of keys brings them right.
var (
	newOrder        = onec.Ref(1)
	newProduct      = onec.Ref(2)
	newUnit         = onec.Ref(3)
	newCounterparty = onec.Ref(4)
	newAddress      = onec.Ref(5)
)

func (b *infobases) addOrder() {
	b.from.Put(onec.Addresses, onec.Object{"Ref_Key": newAddress, "Description": "Псков"})
	b.from.Put(onec.Counterparties, onec.Object{"Ref_Key": newCounterparty, "Description": "Ромашка", "Адрес_Key": newAddress})
	b.from.Put(onec.Units, onec.Object{"Ref_Key": newUnit, "Description": "кг"})
	b.from.Put(onec.Products, onec.Object{"Ref_Key": newProduct, "Description": "Гвозди", "Единица_Key": newUnit})
	b.from.PutOrder(onec.Object{"Ref_Key": newOrder, "Number": "7", "Posted": true, "Контрагент_Key": newCounterparty, "Товары": []onec.Object{
		{"Номенклатура_Key": newProduct, "Количество": 2}, {"Номенклатура_Key": newProduct, "Количество": 3},
	}})
}

// newShopInPostgres has the same order, in tables that know nothing of marks, and an empty infobase.
func newShopInPostgres(t *testing.T) *infobases {
	t.Helper()
	b := &infobases{to: onec.Start(t)}
	b.to.AllowWrites()
	b.pair = pairOf(t, pgtest.URL(t), b.to.URL)
	pgtest.Exec(t, b.source, fmt.Sprintf(`
		create table catalog_адреса (ref_key uuid primary key, description text);
		create table catalog_единицы (ref_key uuid primary key, description text);
		create table catalog_контрагенты (ref_key uuid primary key, description text, адрес_key uuid);
		create table catalog_номенклатура (ref_key uuid primary key, description text, единица_key uuid);
		create table document_заказ_клиента (ref_key uuid primary key, date timestamptz, posted boolean, контрагент_key uuid);
		create table document_заказ_клиента_товары (line_number int, ref_key uuid, номенклатура_key uuid, количество numeric(15, 3), primary key (line_number, ref_key));
		insert into catalog_адреса values ('%[5]s', 'Псков');
		insert into catalog_контрагенты values ('%[4]s', 'Ромашка', '%[5]s');
		insert into catalog_единицы values ('%[3]s', 'кг');
		insert into catalog_номенклатура values ('%[2]s', 'Гвозди', '%[3]s');
		insert into document_заказ_клиента values ('%[1]s', '2026-09-01 10:00Z', true, '%[4]s');
		insert into document_заказ_клиента_товары values (1, '%[1]s', '%[2]s', 2), (2, '%[1]s', '%[2]s', 3)`,
		newOrder, newProduct, newUnit, newCounterparty, newAddress))
	return b
}

// eachSource runs a test whose target lacks the new order and its four parents.
func eachSource(t *testing.T, test func(*testing.T, *infobases)) {
	t.Parallel()
	t.Run("from 1C", func(t *testing.T) {
		t.Parallel()
		b := newInfobases(t, 1)
		b.addOrder()
		test(t, b)
	})
	t.Run("from PostgreSQL", func(t *testing.T) {
		t.Parallel()
		test(t, newShopInPostgres(t))
	})
}

// requireOrderArrived requires that each object was written once, after its parents, and the order posted last.
func (b *infobases) requireOrderArrived() {
	b.t.Helper()
	writes := b.to.Writes()
	require.Len(b.t, writes, 6)
	for _, chain := range [][]string{{newAddress, newCounterparty, newOrder}, {newUnit, newProduct, newOrder}} {
		var places []int
		for _, ref := range chain {
			places = append(places, slices.IndexFunc(writes, func(write string) bool { return strings.HasSuffix(write, ref) }))
		}
		require.GreaterOrEqual(b.t, places[0], 0, writes)
		require.IsIncreasing(b.t, places, writes)
	}
	require.Equal(b.t, "Post "+onec.Orders+" "+newOrder, writes[5])
	require.Len(b.t, b.to.Get(onec.Orders, newOrder)["Товары"], 2)
	require.Empty(b.t, b.to.Misposted())
}

// live spells all that an infobase holds, but for the objects that are marked for deletion.
func live(base *onec.Server) string {
	var text strings.Builder
	for _, set := range []string{onec.Addresses, onec.Units, onec.Counterparties, onec.Products, onec.Orders, onec.Prices, onec.StockRecords} {
		for _, o := range base.Rows(set) {
			if o["DeletionMark"] != true {
				fmt.Fprintln(&text, o)
			}
		}
	}
	return text.String()
}

func TestAnOrderArrivesIn1CAfterItsParentsThoughEveryAnswerIsLost(t *testing.T) {
	eachSource(t, func(t *testing.T, b *infobases) {
		b.to.Behave(onec.Quirks{Lose: func(r *http.Request) onec.Loss {
			if r.Method == http.MethodGet {
				return 0
			}
			return onec.LoseAnswer
		}})
		done := b.run(0, "sync", repairs1C...)
		b.requireOrderArrived()
		require.EqualValues(t, 7, done.Applied, "five objects and two lines")

		t.Log("an undo marks them, and a sync takes the marks off")
		b.replay(0, "undo", done.RunID, "--write-1c", "--post")
		require.Subset(t, b.to.Get(onec.Orders, newOrder), onec.Object{"DeletionMark": true, "Posted": false})
		require.Zero(t, b.replay(0, "undo", done.RunID, "--write-1c", "--post").Applied)
		b.run(0, "sync", repairs1C...)
		require.Subset(t, b.to.Get(onec.Orders, newOrder), onec.Object{"DeletionMark": false, "Posted": true})
		require.Empty(t, b.to.Misposted())
	})
}

// syncUntil kills a sync as it makes the first call that stop picks. That call is not carried out.
func (b *infobases) syncUntil(stop func(*http.Request) bool) (killed bool) {
	b.t.Helper()
	reached := make(chan struct{})
	var once atomic.Bool
	b.to.Behave(onec.Quirks{Intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		if !stop(r) || once.Swap(true) {
			return false
		}
		_, _ = io.Copy(io.Discard, r.Body) // Only then is a closed connection noticed.
		close(reached)
		<-r.Context().Done()
		return true
	}})
	defer b.to.Behave(onec.Quirks{})
	process := b.start("sync", repairs1C...)
	select {
	case <-reached:
		process.kill()
		return true
	case <-process.ended:
		require.Zero(b.t, process.wait())
		return false
	}
}

// syncInKills gets a sync through by runs that are killed: by turns as a write goes out, and before its read-back.
// Between those two lies the only change to 1C, so a kill at any other call leaves what one of them leaves.
func (b *infobases) syncInKills() {
	b.t.Helper()
	isWrite := func(r *http.Request) bool { return r.Method != http.MethodGet }
	for b.syncUntil(isWrite) {
		var written atomic.Bool
		require.True(b.t, b.syncUntil(func(r *http.Request) bool { return written.Swap(isWrite(r)) }))
		require.Empty(b.t, b.to.Misposted())
	}
}

func TestAKillAtAnyCallTo1CDoublesNothing(t *testing.T) {
	eachSource(t, func(_ *testing.T, b *infobases) {
		b.syncInKills()
		b.requireOrderArrived()
	})
}

func TestKilledChangesToAPostedDocumentAreFinishedAndUndone(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 1)
	before := live(b.to)
	order := onec.Order(0)
	order["Товары"] = order["Товары"].([]onec.Object)[1:]
	b.from.PutOrder(order)
	b.syncInKills()
	require.Equal(t, live(b.from), live(b.to))

	runs := brokertest.Call[protocol.Page[protocol.Run]](t, b.broker, http.MethodGet, "/runs?source_id="+link, nil)
	for _, run := range runs.Items[1:] { // the last had nothing left to write
		b.replay(0, "undo", run.ID, "--write-1c", "--post")
	}
	require.Equal(t, before, live(b.to))
}

func TestAnExtraIn1CIsMarkedAndThenNoLongerOpen(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 1)
	extra := onec.Ref(onec.FirstOrder + 1)
	b.to.PutOrder(onec.Order(1))
	require.Contains(t, b.run(1, "sync", "--write-1c", "--extra", "delete").stderr, "would have to be unposted; add --post")
	require.Empty(t, b.to.Writes())

	summary := b.text(0, "sync", repairs1C...)
	require.Contains(t, summary, "not the rows that are marked for deletion")
	require.Contains(t, summary, "1 deleted. In 1C, the delete of a catalog item or a document is only a mark.")
	require.Contains(t, summary, "--target URL --write-1c --post")
	require.Subset(t, b.to.Get(onec.Orders, extra), onec.Object{"DeletionMark": true, "Posted": false})
	require.Len(t, b.to.Get(onec.Orders, extra)["Товары"], 2, "its lines stay with it")
	require.Empty(t, b.open())

	t.Log("a marked object that the source has is compared, with its lines")
	order := onec.Order(1)
	order["DeletionMark"] = true
	order["Posted"] = false
	order["Number"] = "другой"
	order["Товары"] = order["Товары"].([]onec.Object)[:1]
	b.from.PutOrder(order)
	b.run(1, "audit")
	require.Equal(t, []string{"body_mismatch " + onec.Orders + " " + extra, "extra " + onec.OrderLines + " " + extra + ",2"}, b.open())
}

func TestADocumentGoesTo1CWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 1)
	order := onec.Order(0)
	order["Number"] = "другой"
	order["Товары"] = order["Товары"].([]onec.Object)[1:]
	b.from.PutOrder(order)
	require.Contains(t, b.run(1, "sync", "--write-1c", "--post").stderr, "an extra line takes --extra delete")
	require.Contains(t, b.run(1, "sync", append(repairs1C, "--table", onec.Orders)...).stderr, onec.OrderLines+" was not compared")
	require.Empty(t, b.to.Writes())

	t.Log("parents that --table leaves out are brought in")
	b.addOrder()
	b.run(0, "sync", append(repairs1C, "--table", onec.Orders+"*")...)
	require.Equal(t, live(b.from), live(b.to))
}

func TestADocumentOutsideTheFilterIsNotWrittenTo1CForItsLines(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 2)
	for i := range 3 {
		order := onec.Order(i)
		order["Товары"].([]onec.Object)[0]["Количество"] = 9
		b.from.PutOrder(order)
	}
	day := "Date eq datetime'2026-09-02T21:40:09'"
	ownerOnly := fmt.Sprintf("tables:\n  %s:\n    where: %s\n", onec.Orders, day)
	sync := func(status int, config string) string {
		return b.run(status, "sync", append(repairs1C, "--table", onec.Orders+"*", "--config", configFile(t, config))...).stderr
	}
	require.Contains(t, sync(1, ownerOnly), "give its lines that filter too")
	ofTheDay := onec.Orders + " " + onec.Ref(onec.FirstOrder+1)
	require.Equal(t, []string{"Unpost " + ofTheDay, "PATCH " + ofTheDay, "Post " + ofTheDay}, b.to.Writes())

	order := onec.Order(1)
	order["Товары"] = order["Товары"].([]onec.Object)[1:]
	b.from.PutOrder(order)
	sync(0, ownerOnly+fmt.Sprintf("  %s:\n    where: Ref/%s\n", onec.OrderLines, day))
	require.Equal(t, []string{"Unpost " + ofTheDay, "PATCH " + ofTheDay, "Post " + ofTheDay}, b.to.Writes())
}

func TestLinesIn1CAreNotTakenForGoneWhenTheirOwnerIsComparedByAnotherKey(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 1)
	order := onec.Order(0)
	order["Товары"] = order["Товары"].([]onec.Object)[:1]
	b.from.PutOrder(order)
	byNumber := configFile(t, "tables: {"+onec.Orders+": {key: [Number]}}")
	require.Contains(t, b.run(1, "sync", append(repairs1C, "--config", byNumber)...).stderr, "do not tell whose line it is")
	require.Contains(t, b.open(), "extra "+onec.OrderLines+" "+onec.Ref(onec.FirstOrder)+",2")
	require.Empty(t, b.to.Writes())
}

func TestAPlanFor1CIsAppliedAndUndone(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 2)
	b.addOrder()
	order := onec.Order(0)
	order["Товары"] = order["Товары"].([]onec.Object)[1:]
	b.from.PutOrder(order)
	b.to.PutOrder(onec.Order(2))
	b.to.Put(onec.Prices, onec.Object{"Period": "2026-10-01T00:00:00", "Номенклатура_Key": onec.Ref(onec.FirstProduct), "Цена": 5})
	before := live(b.to)

	plan := b.review("--plan", "--extra", "delete")
	unasked := b.startReplay("apply", plan)
	require.Equal(t, 2, unasked.wait())
	require.Contains(t, unasked.stderr.String(), "--write-1c")
	require.Empty(t, b.to.Writes())

	applied := b.replay(0, "apply", plan, "--write-1c", "--post")
	require.Equal(t, live(b.from), live(b.to))
	require.Equal(t, applied.Applied, b.replay(0, "apply", plan, "--write-1c", "--post").Already)
	undone := b.replay(0, "undo", applied.Run, "--write-1c", "--post")
	require.Equal(t, before, live(b.to))
	b.replay(0, "undo", undone.Run, "--write-1c", "--post")
	require.Equal(t, live(b.from), live(b.to))
}

func TestASyncThatMeetsAStrayStopsAndSaysWhatItWrote(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 0)
	b.from.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(1)})
	b.from.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(2)})
	b.to.Behave(onec.Quirks{IssuesKeys: true})
	stderr := b.run(2, "sync", "--write-1c").stderr
	writes := b.to.Writes()
	require.Len(t, writes, 1)
	require.Contains(t, stderr, "stored the object under "+strings.Fields(writes[0])[2])
	require.Contains(t, stderr, "Wrote 1 row to the target: 1 inserted")
	require.Contains(t, b.run(1, "sync", "--write-1c").stderr, "in an earlier run")
	require.Empty(t, b.to.Writes())
}

func TestTwoAgentsRepair1C(t *testing.T) {
	t.Parallel()
	b := newInfobases(t, 1)
	b.addOrder()
	b.to.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(9)})
	source := b.agent(protocol.Source, "--repair")
	b.agent(protocol.Target, "--repair", "--write-1c", "--post")
	awaitSessions(source, 1)
	b.requireOrderArrived()

	b.decide("kind=extra", protocol.Approve)
	awaitSessions(source, 2)
	require.Equal(t, true, b.to.Get(onec.Units, onec.Ref(9))["DeletionMark"])
	require.Empty(t, b.open())
}
