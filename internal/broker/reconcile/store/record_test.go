package store

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/testkit/benchmark"
)

// fillSome sets some of a value's fields, whatever they are, so that a new field cannot be forgotten.
func fillSome(random *rand.Rand, value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if value.Field(i).CanSet() && random.IntN(3) == 0 {
				fillSome(random, value.Field(i))
			}
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
	case kind == reflect.Slice:
		length := random.IntN(3)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			fillSome(random, value.Index(i))
		}
	case kind == reflect.String:
		value.SetString([]string{"row128:0a", `"\`, "я\n"}[random.IntN(3)])
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(random.Int64N(100))
	default:
		value.SetUint(random.Uint64N(100))
	}
}

func TestARecordIsWrittenAsTheLibraryWritesIt(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	byHand := 0
	for range 20_000 {
		var record discrepancy.Record
		fillSome(random, reflect.ValueOf(&record).Elem())
		want, err := json.Marshal(&record)
		require.NoError(t, err)
		got, err := appendRecord(nil, &record)
		require.NoError(t, err)
		require.Equal(t, string(want), string(got))
		if _, ok := appendPlainRecord(nil, &record); ok {
			byHand++
		}
	}
	require.Greater(t, byHand, 500)
}

func BenchmarkHandWrittenJSON(b *testing.B) {
	copyOf := discrepancy.Copy{Hash: "row128:c8c72823bc9deb7fc3252b68312ce894"}
	record := discrepancy.Record{Fields: 8, TimesSeen: 1, Source: copyOf, Target: copyOf, Rules: []uint32{}}
	const count = 5000
	var text []byte
	benchmark.AgainstLibrary(b, "write a record", count,
		func() (err error) {
			for i := 0; i < count && err == nil; i++ {
				text, err = appendRecord(text[:0], &record)
			}
			return err
		},
		func() (err error) {
			for i := 0; i < count && err == nil; i++ {
				_, err = json.Marshal(&record)
			}
			return err
		})
}
