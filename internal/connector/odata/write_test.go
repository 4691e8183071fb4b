package odata_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/testkit/conformance"
	"sverka/internal/testkit/enginetest"
	onec "sverka/internal/testkit/onectest"
)

var (
	firstOrder = onec.Ref(onec.FirstOrder)
	orderName  = onec.Orders + " " + firstOrder
)

// bases are two infobases that begin equal, with one order.
type bases struct {
	enginetest.Pair

	source, target *onec.Server
}

func newBases(t *testing.T) *bases {
	t.Helper()
	b := &bases{source: onec.Start(t), target: onec.Start(t)}
	b.source.Fill(1)
	b.target.Fill(1)
	b.target.AllowWrites()
	b.Pair = enginetest.PairOf(t, open(t, b.source.URL), open(t, b.target.URL))
	delete(b.Source.Views, onec.StockRecords) // posting makes them
	dir := t.TempDir()
	b.Options = connector.WriteOptions{Permits: connector.Permits{NonAtomic: true, Posting: true}, DataDir: func() (string, error) { return dir, nil }}
	return b
}

// drift gives each kind of table each kind of difference.
func (b *bases) drift() {
	b.source.Put(onec.Addresses, onec.Object{"Ref_Key": onec.Ref(1), "Description": "Псков"})
	b.source.Put(onec.Counterparties, onec.Object{"Ref_Key": onec.Ref(2), "Адрес_Key": onec.Ref(1)})
	b.source.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(onec.TheUnit), "Description": "кг"})
	b.target.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(3)})
	b.source.PutOrder(withLines(onec.Order(0), 5))
	order := onec.Order(1)
	order["Контрагент_Key"] = onec.Ref(2)
	b.source.PutOrder(order)
	b.source.Put(onec.Prices, onec.Object{"Period": "2026-09-01T00:00:00", "Номенклатура_Key": onec.Ref(onec.FirstProduct), "Цена": 1})
	b.source.Put(onec.Barcodes, onec.Object{"Штрихкод": "a/b?c#'d' (+%,=)"})
	b.target.Put(onec.Barcodes, onec.Object{"Штрихкод": "лишний"})
}

func withLines(order onec.Object, quantities ...int) onec.Object {
	var lines []onec.Object
	for _, quantity := range quantities {
		lines = append(lines, onec.Object{"Номенклатура_Key": onec.Ref(onec.FirstProduct), "Количество": quantity})
	}
	order["Товары"] = lines
	return order
}

// tryMend applies all changes, and returns the error of a batch that stops.
func (b *bases) tryMend(t *testing.T) error {
	t.Helper()
	writer, err := b.Target.Writer(t.Context(), b.Options)
	require.NoError(t, err)
	defer writer.Close()
	_, err = writer.Apply(t.Context(), slices.Collect(maps.Values(b.Target.Views)), b.Changes(t))
	return err
}

func requireOutcome(t *testing.T, outcome connector.Outcome, reason connector.Reason, text string) {
	t.Helper()
	require.Equal(t, reason, outcome.Reason, outcome.Message)
	require.Contains(t, outcome.Message, text)
}

// onWrite has the gateway lose something of the n-th write, from 0.
func onWrite(n int, loss onec.Loss) func(*http.Request) onec.Loss {
	var writes atomic.Int64
	return func(r *http.Request) onec.Loss {
		if r.Method != http.MethodGet && writes.Add(1) == int64(n+1) {
			return loss
		}
		return 0
	}
}

func TestConformanceAsATarget(t *testing.T) {
	t.Parallel()
	for name, quirks := range map[string]onec.Quirks{
		"deceiving": {BlindFilters: true},
		"strict":    {HeedsIfMatch: true, RefusesFilters: true, Errors: onec.AsPage},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conformance.Writing(t, func(t *testing.T) enginetest.Pair {
				b := newBases(t)
				b.drift()
				b.target.Behave(quirks)
				t.Cleanup(func() { require.Empty(t, b.target.Misposted()) })
				return b.Pair
			})
		})
	}
}

func TestNoWriterWithoutThePermit(t *testing.T) {
	t.Parallel()
	_, err := newBases(t).Target.Writer(t.Context(), connector.WriteOptions{})
	require.ErrorContains(t, err, "--write-1c")
}

func TestALostCallIsCarriedOutOnce(t *testing.T) {
	t.Parallel()
	plain := newBases(t)
	plain.drift()
	require.Empty(t, plain.Mend(t))
	writes := plain.target.Writes()
	for _, loss := range []onec.Loss{onec.LoseRequest, onec.LoseAnswer} {
		for n, write := range writes {
			t.Run(fmt.Sprint(loss, " ", write), func(t *testing.T) {
				t.Parallel()
				b := newBases(t)
				b.drift()
				b.target.Behave(onec.Quirks{Lose: onWrite(n, loss)})
				require.Empty(t, b.Mend(t))
				require.Equal(t, writes, b.target.Writes())
			})
		}
	}
}

func TestABatchThatStopsSaysWhatItWrote(t *testing.T) {
	t.Parallel()
	b := newBases(t)
	for n := range 3 {
		b.source.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(1 + n)})
	}
	b.target.Behave(onec.Quirks{Lose: func(r *http.Request) onec.Loss {
		if r.Method == http.MethodPost && b.target.Get(onec.Units, onec.Ref(1)) != nil {
			return onec.LoseRequest
		}
		return 0
	}})
	partial, ok := errors.AsType[*connector.PartialError](b.tryMend(t))
	require.True(t, ok)
	require.Equal(t, []int{0}, partial.Written)
	require.Equal(t, 1, partial.InDoubt)
	require.ErrorContains(t, partial, onec.Ref(2)+": 1C answered 502")
}

func TestAKeyThatIsNotKeptMakesOneStrayAndNoMore(t *testing.T) {
	t.Parallel()
	for loss, says := range map[onec.Loss]string{0: "stored the object under 000dbb", onec.LoseAnswer: "may have stored it under another"} {
		b := newBases(t)
		b.source.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(1)})
		b.source.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(2)})
		b.target.Behave(onec.Quirks{IssuesKeys: true, Lose: onWrite(0, loss)})
		err := b.tryMend(t)
		require.ErrorContains(t, err, says)
		require.Len(t, b.target.Writes(), 1)

		requireOutcome(t, b.Mend(t)[onec.Units+" "+onec.Ref(2)], connector.Refused, says)
		require.Len(t, b.target.Rows(onec.Units), 2, "the sample's, and the stray")

		b.target.Behave(onec.Quirks{})
		require.NoError(t, os.Remove(regexp.MustCompile(`removed (.+)`).FindStringSubmatch(err.Error())[1]))
		require.Empty(t, b.Mend(t))
	}
}

func TestTheFieldThatDidNotArriveIsNamed(t *testing.T) {
	t.Parallel()
	shout := func(_ string, o onec.Object) string {
		o["Description"] = strings.ToUpper(fmt.Sprint(o["Description"]))
		return ""
	}
	for _, c := range []struct {
		quirks      onec.Quirks
		triggersOff bool
		reason      connector.Reason
		says        string
	}{
		{onec.Quirks{LongestText: 4}, false, connector.Altered, "did not keep Description (it cut the text)"},
		{onec.Quirks{IgnoredField: "Description"}, false, connector.Refused, "did not keep Description"},
		{onec.Quirks{Handler: shout}, false, connector.Altered, "did not keep Description"},
		{onec.Quirks{Handler: shout}, true, "", ""},
		{onec.Quirks{Handler: shout, DropsUnderscores: true}, true, connector.Altered, "did not keep Description"},
		{onec.Quirks{NoLoadMode: true}, true, connector.Refused, "leave out --triggers off"},
		{onec.Quirks{Handler: func(string, onec.Object) string { return "Нельзя" }, Errors: onec.AsPage}, false, connector.Refused, "by reason: Нельзя"},
	} {
		b := newBases(t)
		b.source.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(onec.TheUnit), "Description": "килограмм"})
		b.target.Behave(c.quirks)
		b.Options.TriggersOff = c.triggersOff
		requireOutcome(t, b.Mend(t)[onec.Units+" "+onec.Ref(onec.TheUnit)], c.reason, c.says)
	}
}

func TestAPostedDocumentNeverEndsUnlikeItsRegisterRows(t *testing.T) {
	t.Parallel()
	changed := func(b *bases) { b.source.PutOrder(withLines(onec.Order(0), 5, 6)) }
	missing := func(b *bases) {
		b.target.PutOrder(onec.Object{"Ref_Key": firstOrder})
		b.target.Delete(onec.Orders, firstOrder)
	}
	extra := func(b *bases) { b.source.Delete(onec.Orders, firstOrder) }
	refusing := func(posted bool, quantity json.Number) onec.Quirks {
		return onec.Quirks{Handler: func(_ string, order onec.Object) string {
			if order["Posted"] == posted && order["Товары"].([]onec.Object)[0]["Количество"] == quantity {
				return "Нет на складе"
			}
			return ""
		}}
	}
	for name, c := range map[string]struct {
		drift   func(*bases)
		posting bool
		quirks  onec.Quirks
		calls   string
		says    string
		posted  bool
	}{
		"changed":                 {drift: changed, posting: true, calls: "Unpost PATCH Post", posted: true},
		"changed, with no --post": {drift: changed, says: "unlike its register rows; add --post", posted: true},
		"the change is refused":   {drift: changed, posting: true, quirks: refusing(false, "5"), calls: "Unpost Post", says: "Нет на складе", posted: true},
		"the posting is refused":  {drift: changed, posting: true, quirks: refusing(true, "5"), calls: "Unpost PATCH", says: "it is not posted: 1C answered 500"},
		"missing":                 {drift: missing, posting: true, calls: "POST Post", posted: true},
		"missing, with no --post": {drift: missing, calls: "POST", says: "it is not posted; add --post"},
		"its lines do not arrive": {drift: missing, posting: true, quirks: onec.Quirks{IgnoredField: "Товары"}, calls: "POST", says: "did not arrive whole"},
		"extra":                   {drift: extra, posting: true, calls: "Unpost PATCH"},
		"extra, with no --post":   {drift: extra, says: "would have to be unposted; add --post", posted: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBases(t)
			c.drift(b)
			b.target.Behave(c.quirks)
			b.Options.Permits.Posting = c.posting
			outcomes := b.Mend(t)
			require.Equal(t, c.says == "", len(outcomes) == 0, outcomes)
			require.Contains(t, fmt.Sprint(outcomes), c.says)
			require.Equal(t, c.calls, strings.ReplaceAll(strings.Join(b.target.Writes(), " "), " "+orderName, ""))
			require.Equal(t, c.posted, b.target.Get(onec.Orders, firstOrder)["Posted"])
			require.Empty(t, b.target.Misposted())
		})
	}
}

func TestWhatCannotBeWrittenSafelyIsRefusedByName(t *testing.T) {
	t.Parallel()
	b := newBases(t)
	b.Source.Views[onec.StockRecords] = enginetest.Alone(t, b.Source.Database).Views[onec.StockRecords]
	b.source.PutOrder(onec.Order(1))
	b.source.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(1), "Predefined": true})
	b.source.Put(onec.Products, onec.Object{"Ref_Key": onec.Ref(2), "Единица_Key": onec.Ref(1)})
	b.source.Behave(onec.Quirks{HidesTypes: true})
	outcomes := b.Mend(t)
	require.Empty(t, b.target.Writes())
	order := onec.Ref(onec.FirstOrder + 1)
	requireOutcome(t, outcomes[onec.Units+" "+onec.Ref(1)], connector.Refused, "predefined")
	requireOutcome(t, outcomes[onec.Products+" "+onec.Ref(2)], connector.Refused, onec.Units+" "+onec.Ref(1)+", which was refused")
	requireOutcome(t, outcomes[onec.Orders+" "+order], connector.Refused, "Основание_Type names a type that is not published")
	requireOutcome(t, outcomes[onec.OrderLines+" "+order+",1"], connector.Refused, "it goes with "+onec.Orders)
	require.Contains(t, fmt.Sprint(outcomes), onec.StockRecords+" is a register with a recorder")
}

func TestASectionIsNeverSentWithAGap(t *testing.T) {
	t.Parallel()
	b := newBases(t)
	b.source.PutOrder(onec.Order(0))
	b.target.PutOrder(withLines(onec.Order(0)))
	secondLine := b.Changes(t)[1:]
	requireOutcome(t, b.Apply(t, secondLine)[onec.OrderLines+" "+firstOrder+",2"], connector.Conflict, "no line 1")
	require.Empty(t, b.target.Writes())
}

func TestObjectsThatReferToEachOtherArrive(t *testing.T) {
	t.Parallel()
	b := newBases(t)
	b.source.Put(onec.Counterparties, onec.Object{"Ref_Key": onec.Ref(1), "Головной_Key": onec.Ref(2)})
	b.source.Put(onec.Counterparties, onec.Object{"Ref_Key": onec.Ref(2), "Головной_Key": onec.Ref(1)})
	b.MustMend(t)
}

func TestAnEmptyReferenceIsNotLeftToADefault(t *testing.T) {
	t.Parallel()
	b := newBases(t)
	b.source.Put(onec.Products, onec.Object{"Ref_Key": onec.Ref(1)})
	b.target.Behave(onec.Quirks{Defaults: onec.Object{"Единица_Key": onec.Ref(onec.TheUnit)}})
	b.MustMend(t)
}

func TestARecordWithTooLongAnAddressIsInsertedButNotChanged(t *testing.T) {
	t.Parallel()
	b := newBases(t)
	b.target.Behave(onec.Quirks{LongestSegment: 100})
	price := onec.Object{"Period": "2026-10-01T00:00:00", "Номенклатура_Key": onec.Ref(onec.FirstProduct), "Цена": 1}
	b.source.Put(onec.Prices, price)
	b.MustMend(t)
	price["Цена"] = 2
	b.source.Put(onec.Prices, price)
	require.Contains(t, fmt.Sprint(b.Mend(t)), "UrlSegmentMaxLength")
}

func TestARowThatLeftTheFilterIsNotMarked(t *testing.T) {
	t.Parallel()
	b := newBases(t)
	b.target.Put(onec.Units, onec.Object{"Ref_Key": onec.Ref(1), "Description": "чужая"})
	changes := b.Changes(t)
	changes[0].View.Where = "Description ne 'чужая'"
	requireOutcome(t, b.Apply(t, changes)[onec.Units+" "+onec.Ref(1)], connector.Conflict, "outside the target's filter")
	require.Empty(t, b.target.Writes())
}
