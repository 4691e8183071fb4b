package onectest

import (
	"encoding/json"
	"fmt"
)

// The numbers, for Ref, at which the sample's objects begin.
const (
	FirstCounterparty = 1000
	FirstProduct      = 2000
	FirstOrder        = 3000
)

// Fill writes 3 counterparties, 3 products with a price each, and that many orders, each with 2 lines and a stock record.
// The first order has no counterparty and no basis.
func (s *Server) Fill(orders int) {
	for i := range 3 {
		counterparty := Object{"Ref_Key": Ref(FirstCounterparty + i), "Description": fmt.Sprintf(`ООО "Покупатель %d"`, i)}
		if i < 2 {
			counterparty["Головной_Key"] = Ref(FirstCounterparty + i + 1)
		}
		s.Put(Counterparties, counterparty)
		s.Put(Products, Object{
			"Ref_Key": Ref(FirstProduct + i), "Description": fmt.Sprint("Товар ", i), "Единица_Key": Ref(1),
			"Фото_Type": "image/png", "Фото_Base64Data": "AAEC\r\n/w==",
		})
		s.Put(Prices, Object{"Period": "2026-09-01T00:00:00", "Номенклатура_Key": Ref(FirstProduct + i), "Цена": json.Number("99.90")})
	}
	for i := range orders {
		s.Put(Orders, Order(i))
		s.Put(Stock, Object{"Recorder": Ref(FirstOrder + i), "Recorder_Type": "StandardODATA." + Orders, "RecordSet": []Object{{"Количество": -3}}})
	}
}

// Order is the sample's i-th order. Its sum has more digits than a double holds.
func Order(i int) Object {
	order := Object{
		"Ref_Key": Ref(FirstOrder + i), "Number": fmt.Sprintf("ЗК-%03d", i), "Date": fmt.Sprintf("2026-09-%02dT21:40:09", 1+i%28), "Posted": true,
		"Сумма": json.Number("12345678901234567.89"), "Основание": "left over",
		"Товары": []Object{
			{"Номенклатура_Key": Ref(FirstProduct + i%3), "Количество": json.Number("0.001")},
			{"Номенклатура_Key": Ref(FirstProduct + (i+1)%3), "Количество": 3},
		},
	}
	if i > 0 {
		order["Контрагент_Key"], order["Основание"], order["Основание_Type"] = Ref(FirstCounterparty+i%3), Ref(FirstOrder), "StandardODATA."+Orders
	}
	return order
}
