package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	onec "sverka/internal/testkit/onectest"
	"sverka/internal/testkit/pgtest"
)

// The foreign keys are not deferrable, so a row that came before its parent would be refused.
const warehouse = `
	create table catalog_контрагенты (ref_key uuid primary key, deletion_mark boolean, description text, головной_key uuid references catalog_контрагенты);
	create table products (ref_key uuid primary key, deletion_mark boolean, name text, фото_base64data bytea);
	create table document_заказ_клиента (
		ref_key uuid primary key, deletion_mark boolean, number text, date timestamp, posted boolean,
		контрагент_key uuid references catalog_контрагенты, дата_отгрузки timestamp, основание uuid, основание_type text, сумма numeric);
	create table document_заказ_клиента_товары (
		ref_key uuid references document_заказ_клиента, line_number int, номенклатура_key uuid not null references products,
		количество numeric(15, 3), primary key (ref_key, line_number))`

const warehouseConfig = `
tables:
  Catalog_Контрагенты:
    ignore: [Адрес_Key]
  Catalog_Номенклатура:
    ignore: [Единица_Key, Фото_Type]
    target: {table: products, columns: {Description: name}}
`

func newWarehouse(t *testing.T) (*onec.Server, *pair, []string) {
	t.Helper()
	infobase := onec.Start(t)
	infobase.Fill(30)
	p := pairOf(t, infobase.URL+"?page_size=8", pgtest.URL(t))
	pgtest.Exec(t, p.target, warehouse)
	return infobase, p, []string{"--config", configFile(t, warehouseConfig), "--exclude", "*Register_*", "--exclude", onec.Addresses, "--exclude", onec.Units}
}

func TestOrdersFrom1CBringTheirCounterpartiesAndProducts(t *testing.T) {
	t.Parallel()
	infobase, p, flags := newWarehouse(t)
	counts := func() string {
		return value(t, p.target, `select (select count(*) from catalog_контрагенты) || ' ' || (select count(*) from products) || ' ' ||
			count(*) || ' ' || count(контрагент_key) || ' ' || (select count(*) from document_заказ_клиента_товары) from document_заказ_клиента`)
	}
	p.run(0, "sync", append(flags, "--table", "Document_*")...)
	require.Equal(t, "3 3 30 29 60", counts(), "counterparties, products, orders, orders with a counterparty, lines")
	require.Equal(t, "12345678901234567.89", value(t, p.target, `select distinct сумма from document_заказ_клиента`))
	p.run(0, "audit", flags...)

	changed := onec.Order(1)
	changed["Контрагент_Key"], changed["Товары"] = onec.Ref(1), []onec.Object{{"Номенклатура_Key": onec.Ref(onec.FirstProduct), "Количество": 7}}
	infobase.Put(onec.Counterparties, onec.Object{"Ref_Key": onec.Ref(1), "Description": "Новый"})
	infobase.Put(onec.Orders, changed)
	infobase.Put(onec.Orders, onec.Order(2)) // Only its DataVersion changes.
	infobase.Delete(onec.Orders, onec.Ref(onec.FirstOrder+3))
	p.run(1, "audit", flags...)
	require.Len(t, p.open(), 7, "a counterparty, an order and its 2 lines, and a deleted order with its 2")
	p.run(0, "sync", append(flags, "--extra", "delete")...)
	require.Equal(t, "4 3 29 28 57", counts())
	p.run(0, "audit", flags...)
}

func TestAShiftingReadOf1CDeletesNothing(t *testing.T) {
	t.Parallel()
	infobase, p, flags := newWarehouse(t)
	flags = append(flags, "--table", onec.Orders)
	p.run(0, "sync", flags...)
	infobase.Behave(onec.Quirks{Intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("$skip") == "14" {
			infobase.Delete(onec.Orders, onec.Ref(onec.FirstOrder+5))
		}
		return false
	}})
	require.Contains(t, p.text(2, "sync", append(flags, "--extra", "delete")...), onec.Orders)
	require.Equal(t, []string{"report_error " + onec.Orders}, p.open())
	require.Equal(t, "30", value(t, p.target, `select count(*) from document_заказ_клиента`))
}

func Test1CIsAuditedAsATargetAndNotWrittenUnasked(t *testing.T) {
	t.Parallel()
	source, target := onec.Start(t), onec.Start(t)
	source.Fill(3)
	target.Fill(3)
	target.Fill(3) // Every DataVersion now differs.
	p := pairOf(t, source.URL, target.URL)
	p.run(0, "audit")
	require.Contains(t, p.run(2, "sync").stderr, "without --write-1c Sverka only reads 1C")

	target.Behave(onec.Quirks{RefusesFilters: true})
	target.Delete(onec.Products, onec.Ref(onec.FirstProduct))
	p.run(1, "audit")
	require.Equal(t, []string{"missing " + onec.Products + " " + onec.Ref(onec.FirstProduct)}, p.open())
	require.Contains(t, p.run(2, "sync", "--post").stderr, "only reads 1C")
}

func TestSubcontoAreSaidToBeLeftOut(t *testing.T) {
	t.Parallel()
	posting := func(subconto string) *onec.Server {
		base := onec.Start(t)
		base.Put(onec.Ledger, onec.Object{"Recorder_Key": onec.Ref(1), "RecordSet": []onec.Object{{"Сумма": 5, "ExtDimensionDr1": subconto}}})
		return base
	}
	p := pairOf(t, posting("Иванов").URL, posting("Петров").URL)
	path := filepath.Join(t.TempDir(), "report.md")
	summary := p.text(0, "audit", "--table", onec.Postings, "--report", path)
	require.Contains(t, summary, onec.Postings+".subconto")
	require.Contains(t, summary, "Equal but for ignored columns")
	report, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(report), "subconto")
}
