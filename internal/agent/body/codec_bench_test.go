package body

import (
	"testing"

	"github.com/go-json-experiment/json"

	"sverka/internal/row"
	"sverka/internal/testkit/benchmark"
)

func BenchmarkHandWrittenJSON(b *testing.B) {
	const count = 5000
	names := []string{"id", "guid", "title", "comment", "total", "posted_at", "cleared", "store"}
	values := []row.Value{
		{Text: "170"}, {Text: "c4ca4238-a0b9-2382-0dcc-509a6f75849b"}, {Text: "Entry 17"}, {Null: true},
		{Text: "1047.29"}, {Text: "2025-01-01 00:00:17.000421+00"}, {Text: "f"}, {Text: "17"},
	}
	codec := codecOf(names...)
	byHand := func() error {
		_, err := codec.Decode(codec.Encode(values))
		return err
	}
	byLibrary := func() error {
		fields := make(map[string]*string, len(names))
		for i, name := range names {
			fields[name] = nil
			if !values[i].Null {
				fields[name] = &values[i].Text
			}
		}
		body, err := json.Marshal(fields)
		if err != nil {
			return err
		}
		return json.Unmarshal(body, new(map[string]*string))
	}
	repeat := func(roundTrip func() error) func() error {
		return func() (err error) {
			for i := 0; i < count && err == nil; i++ {
				err = roundTrip()
			}
			return err
		}
	}
	benchmark.AgainstLibrary(b, "write and read a body", count, repeat(byHand), repeat(byLibrary))
}
