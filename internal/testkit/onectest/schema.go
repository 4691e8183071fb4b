package onectest

import (
	"fmt"
	"slices"
	"strings"
)

// The sets of the stand-in's small trading configuration.
const (
	Addresses      = "Catalog_Адреса"
	Units          = "Catalog_Единицы"
	Counterparties = "Catalog_Контрагенты"
	Products       = "Catalog_Номенклатура"
	Orders         = "Document_Заказ_Клиента" // A name may hold underscores itself.
	OrderLines     = Orders + "_Товары"
	Prices         = "InformationRegister_Цены"
	Stock          = "AccumulationRegister_Остатки"
	StockRecords   = Stock + "_RecordType"
	Barcodes       = "InformationRegister_Штрихкоды"
	Ledger         = "AccountingRegister_Хозрасчетный"
	Postings       = Ledger + "_RecordType"
)

// field is a property. A reference has a NavigationProperty only if it names its target.
type field struct{ name, edm, target string }

type entityType struct {
	name   string
	key    []string
	fields []field

	// A tabular section or a register's rows are kept inline, as the field inline of the set owner.
	owner, inline string
}

func objectFields(own ...field) []field {
	return append([]field{{name: "Ref_Key", edm: "Guid"}, {name: "DataVersion", edm: "String"}, {name: "DeletionMark", edm: "Boolean"}}, own...)
}

var configuration = []entityType{
	{name: Addresses, key: []string{"Ref_Key"}, fields: objectFields(field{name: "Description", edm: "String"})},
	{name: Units, key: []string{"Ref_Key"}, fields: objectFields(field{name: "Description", edm: "String"}, field{name: "Predefined", edm: "Boolean"})},
	{name: Counterparties, key: []string{"Ref_Key"}, fields: objectFields(
		field{name: "Description", edm: "String"}, field{name: "Головной_Key", edm: "Guid", target: Counterparties},
		field{name: "Адрес_Key", edm: "Guid", target: Addresses},
	)},
	{name: Products, key: []string{"Ref_Key"}, fields: objectFields(
		field{name: "Description", edm: "String"}, field{name: "Единица_Key", edm: "Guid", target: Units},
		field{name: "Фото", edm: "Stream"}, field{name: "Фото_Type", edm: "String"}, field{name: "Фото_Base64Data", edm: "Binary"},
	)},
	{name: Orders, key: []string{"Ref_Key"}, fields: objectFields(
		field{name: "Number", edm: "String"}, field{name: "Date", edm: "DateTime"}, field{name: "Posted", edm: "Boolean"},
		field{name: "Контрагент_Key", edm: "Guid", target: Counterparties}, field{name: "ДатаОтгрузки", edm: "DateTime"},
		field{name: "Основание", edm: "String"}, field{name: "Основание_Type", edm: "String"}, field{name: "Сумма", edm: "Double"},
	)},
	{name: OrderLines, owner: Orders, inline: "Товары", key: []string{"Ref_Key", "LineNumber"}, fields: []field{
		{name: "Ref_Key", edm: "Guid"}, {name: "LineNumber", edm: "Int64"},
		{name: "Номенклатура_Key", edm: "Guid", target: Products}, {name: "Количество", edm: "Double"},
	}},
	{name: Prices, key: []string{"Period", "Номенклатура_Key", "Контрагент_Key"}, fields: []field{
		{name: "Period", edm: "DateTime"}, {name: "Номенклатура_Key", edm: "Guid", target: Products},
		{name: "Контрагент_Key", edm: "Guid", target: Counterparties}, {name: "Цена", edm: "Double"},
	}},
	{name: Stock, key: []string{"Recorder", "Recorder_Type"}, fields: []field{{name: "Recorder", edm: "String"}, {name: "Recorder_Type", edm: "String"}}},
	{name: StockRecords, owner: Stock, inline: "RecordSet", key: []string{"Recorder", "LineNumber", "Recorder_Type"}, fields: []field{
		{name: "Recorder", edm: "String"}, {name: "LineNumber", edm: "Int64"}, {name: "Recorder_Type", edm: "String"}, {name: "Количество", edm: "Double"},
	}},
	{name: Barcodes, key: []string{"Штрихкод"}, fields: []field{{name: "Штрихкод", edm: "String"}, {name: "Номенклатура_Key", edm: "Guid", target: Products}}},
	{name: Ledger, key: []string{"Recorder_Key"}, fields: []field{{name: "Recorder_Key", edm: "Guid"}}},
	{name: Postings, owner: Ledger, inline: "RecordSet", key: []string{"Recorder_Key", "LineNumber"}, fields: []field{
		{name: "Recorder_Key", edm: "Guid"}, {name: "LineNumber", edm: "Int64"}, {name: "Сумма", edm: "Double"},
	}},
}

func (t entityType) isObject() bool { return slices.Equal(t.key, []string{"Ref_Key"}) }

// sections returns the types that are kept inline in this one.
func (t entityType) sections() []entityType {
	return slices.DeleteFunc(slices.Clone(configuration), func(rows entityType) bool { return rows.owner != t.name })
}

func typeNamed(name string) (entityType, bool) {
	for _, t := range configuration {
		if t.name == name {
			return t, true
		}
	}
	return entityType{}, false
}

// blank is what 1C holds in a field that was never filled: it has no nulls.
func (f field) blank() any {
	switch f.edm {
	case "Guid":
		return EmptyRef
	case "Boolean":
		return false
	case "Double":
		return 0
	case "DateTime":
		return "0001-01-01T00:00:00"
	}
	if f.name == "Основание_Type" {
		return "StandardODATA.Undefined"
	}
	return ""
}

func metadata() string {
	var types, associations, sets strings.Builder
	for _, t := range configuration {
		fmt.Fprintf(&sets, `<EntitySet Name="%s" EntityType="StandardODATA.%[1]s"/>`, t.name)
		fmt.Fprintf(&types, `<EntityType Name="%s"><Key><PropertyRef Name="%s"/></Key>`, t.name, strings.Join(t.key, `"/><PropertyRef Name="`))
		for _, f := range t.fields {
			fmt.Fprintf(&types, `<Property Name="%s" Type="Edm.%s"/>`, f.name, f.edm)
			if link := strings.TrimSuffix(f.name, "_Key"); f.target != "" {
				fmt.Fprintf(&types, `<NavigationProperty Name="%s" Relationship="StandardODATA.%s_%[1]s" FromRole="Begin" ToRole="End"/>`, link, t.name)
				fmt.Fprintf(&associations, `<Association Name="%s_%s"><End Role="Begin" Type="StandardODATA.%[1]s"/><End Role="End" Type="StandardODATA.%[3]s"/></Association>`,
					t.name, link, f.target)
			}
		}
		for _, rows := range t.sections() {
			fmt.Fprintf(&types, `<Property Name="%s" Type="Collection(StandardODATA.%s_RowType)"/>`, rows.inline, strings.TrimSuffix(rows.name, "_RecordType"))
		}
		types.WriteString(`</EntityType>`)
	}
	return `<?xml version="1.0" encoding="UTF-8"?><edmx:Edmx xmlns:edmx="http://schemas.microsoft.com/ado/2007/06/edmx" Version="1.0">` +
		`<edmx:DataServices><Schema xmlns="http://schemas.microsoft.com/ado/2009/11/edm" Namespace="StandardODATA">` +
		types.String() + associations.String() + `<EntityContainer Name="EnterpriseV8">` + sets.String() +
		`</EntityContainer></Schema></edmx:DataServices></edmx:Edmx>`
}
