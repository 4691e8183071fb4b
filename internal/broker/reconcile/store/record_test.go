package store

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker/reconcile/discrepancy"
)

const agentHash = "row128:c8c72823bc9deb7fc3252b68312ce894"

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
		value.SetString([]string{"row128:0a", `"\`, "я\n", agentHash, strings.ToUpper(agentHash), agentHash[:37] + "AB", agentHash[:38] + "x"}[random.IntN(7)])
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(random.Int64N(100))
	default:
		value.SetUint(random.Uint64N(100))
	}
}

func TestARecordIsReadAsItsJSONWouldBe(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	packed := 0
	for range 20_000 {
		var record, want, got discrepancy.Record
		fillSome(random, reflect.ValueOf(&record).Elem())
		asJSON, err := json.Marshal(&record)
		require.NoError(t, err)
		require.NoError(t, readRecord(asJSON, &want))

		stored, err := appendRecord(nil, &record)
		require.NoError(t, err)
		require.NoError(t, readRecord(stored, &got))
		require.Equal(t, want, got)
		if stored[0] == packedMark {
			packed++
		}
	}
	require.Greater(t, packed, 500)
}

var storedRecord = discrepancy.Record{
	Fields: 8, TimesSeen: 300, FirstRun: "run", Filter: "f", Rules: []uint32{7},
	Source: discrepancy.Copy{Hash: agentHash}, Target: discrepancy.Copy{Version: "2", Hash: "x:1"},
}

const storedBytes = "\x00\x08\xac\x02" + "\x00\x00\xc8\xc7\x28\x23\xbc\x9d\xeb\x7f\xc3\x25\x2b\x68\x31\x2c\xe8\x94" +
	"\x012\x01\x03x:1" + "\x03run\x01f" + "\x01\x07"

func TestThePackedFormStaysAsItIsStored(t *testing.T) {
	t.Parallel()
	require.Equal(t, storedBytes, string(packRecord(nil, &storedRecord)))
	var read discrepancy.Record
	require.NoError(t, readRecord([]byte(storedBytes), &read))
	require.Equal(t, storedRecord, read)
	require.ErrorIs(t, readRecord([]byte(storedBytes[:10]), &read), errPackedRecord)
	require.ErrorIs(t, readRecord([]byte(storedBytes+"\x00"), &read), errPackedRecord)
}

func FuzzUnpackRecord(f *testing.F) {
	f.Add([]byte(storedBytes[1:]))
	f.Add([]byte("\x08\x01\x00\x01\x00\x00\x01\x00\x00\x00\xff\xff\xff\xff\x0f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second discrepancy.Record
		if unpackRecord(data, &first) != nil {
			return
		}
		require.NoError(t, readRecord(packRecord(nil, &first), &second))
		require.Equal(t, first, second)
	})
}
