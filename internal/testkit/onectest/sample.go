package onectest

import (
	"encoding/json"
	"fmt"
)

// The numbers, for Ref, at which the sample's objects begin.
const (
	TheUnit           = 100
	TheAddress        = 200
	FirstCounterparty = 1000
	FirstProduct      = 2000
	FirstOrder        = 3000
)

// Fill writes an address, a unit, 3 counterparties, 3 products with a price each, and that many posted orders of 2 lines.
// The first order has no counterparty and no basis.
func (s *Server) Fill(orders int) {
	s.Put(Addresses, Object{"Ref_Key": Ref(TheAddress), "Description": "Тверь, Советская, 1"})
	s.Put(Units, Object{"Ref_Key": Ref(TheUnit), "Description": "шт"})
	for i := range 3 {
		counterparty := Object{"Ref_Key": Ref(FirstCounterparty + i), "Description": fmt.Sprintf(`ООО "Покупатель %d"`, i), "Адрес_Key": Ref(TheAddress)}
		if i < 2 {
			counterparty["Головной_Key"] = Ref(FirstCounterparty + i + 1)
		}
		s.Put(Counterparties, counterparty)
		s.Put(Products, Object{
			"Ref_Key": Ref(FirstProduct + i), "Description": fmt.Sprint("Товар ", i), "Единица_Key": Ref(TheUnit),
			"Фото_Type": "image/png", "Фото_Base64Data": "AAEC\r\n/w==",
		})
		s.Put(Prices, Object{"Period": "2026-09-01T00:00:00", "Номенклатура_Key": Ref(FirstProduct + i), "Цена": json.Number("99.90")})
	}
	for i := range orders {
		s.PutOrder(Order(i))
	}
}

// PutOrder writes an order as a user does: with a stock record for each line if it is posted, and else with none.
func (s *Server) PutOrder(order Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(Orders, order)
	s.move(order)
}

// move makes an order's stock records.
func (s *Server) move(order Object) {
	var records []Object
	if lines, _ := order["Товары"].([]Object); order["Posted"] == true {
		for _, line := range lines {
			records = append(records, Object{"Количество": line["Количество"]})
		}
	}
	s.put(Stock, Object{"Recorder": order["Ref_Key"], "Recorder_Type": "StandardODATA." + Orders, "RecordSet": records})
}

// Misposted lists the orders whose stock records are not what their lines and their Posted call for.
func (s *Server) Misposted() []string {
	recorded := map[any]string{}
	for _, record := range s.Rows(StockRecords) {
		recorded[record["Recorder"]] += fmt.Sprintln(record["Количество"])
	}
	var refs []string
	for _, order := range s.Rows(Orders) {
		due := ""
		for _, line := range order["Товары"].([]Object) {
			if order["Posted"] == true {
				due += fmt.Sprintln(line["Количество"])
			}
		}
		if recorded[order["Ref_Key"]] != due {
			refs = append(refs, fmt.Sprint(order["Ref_Key"]))
		}
	}
	return refs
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
