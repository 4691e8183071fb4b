package protocol_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/benchmark"
)

func TestEveryFieldOfAnItemIsWritten(t *testing.T) {
	for field := range reflect.TypeFor[protocol.Item]().Fields() {
		item := protocol.Item{UID: "1"}
		value := reflect.ValueOf(&item).Elem().FieldByIndex(field.Index)
		if value.Kind() == reflect.Bool {
			value.SetBool(true)
		} else {
			value.SetString("Заказ \"1\"\n\xff")
		}
		items := []protocol.Item{item, {UID: "2"}, {}}
		want, err := json.Marshal(items, jsontext.AllowInvalidUTF8(true))
		require.NoError(t, err)
		got, err := protocol.AppendItems(nil, items)
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(got), field.Name)
	}
}

func FuzzPlainItemsReadAsTheLibraryReadsThem(f *testing.F) {
	f.Add(`[{"uid":"1","body_hash":"x:1"},{"uid":"é]{","version":"","label":"a","stamp":"7"}]`)
	f.Add(`[{"uid":"1","outside":true}]`)
	f.Add(`[{"uid":"a\"b"},{"uid":1}]`)
	f.Add(`[{"stamp":"1","uid":"1"},{}]`)
	f.Add(`[{"uid":"1"},{"uid":"2"},{"uid":"3"},{"uid":"4"}]`)
	f.Add(`[{"uid":"1" ,"label":"a"} ,null]`)
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := protocol.ParsePlainItems([]byte(text), 3)
		if !ok || !jsontext.Value(text).IsValid() {
			return
		}
		var want []protocol.Item
		require.NoError(t, json.Unmarshal([]byte(text), &want, json.RejectUnknownMembers(true)))
		require.Equal(t, want, got)
		require.LessOrEqual(t, len(got), 3)
	})
}

func BenchmarkHandWrittenJSON(b *testing.B) {
	items := make([]protocol.Item, protocol.MaxRecheckUIDs)
	for i := range items {
		items[i] = protocol.Item{UID: protocol.Text(fmt.Sprint(10 * i)), BodyHash: fmt.Sprintf("row128:%032x", i), Stamp: "7481"}
	}
	text, err := json.Marshal(items)
	require.NoError(b, err)

	benchmark.AgainstLibrary(b, "write items", len(items),
		func() error { _, err := protocol.AppendItems(make([]byte, 0, len(text)), items); return err },
		func() error { _, err := json.Marshal(items); return err })
	benchmark.AgainstLibrary(b, "read items", len(items),
		func() error {
			_, ok := protocol.ParsePlainItems(text, len(items))
			require.True(b, ok && jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)))
			return nil
		},
		func() error { return json.Unmarshal(text, new([]protocol.Item), jsontext.AllowDuplicateNames(true)) })
}
