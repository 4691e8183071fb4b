package replication

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/s2"

	"sverka/internal/protocol"
	"sverka/internal/testkit/benchmark"
)

// The library is given only the encoding and the compression; a chunk also digests each object and notes where it lies.
func BenchmarkHandWrittenJSON(b *testing.B) {
	const count = 5000
	var call protocol.PacketCall
	for i := range count {
		body := fmt.Appendf(nil, `{"id":"%d","guid":"c4ca4238-a0b9-2382-0dcc-509a6f75849b","title":"Entry %[1]d","comment":null,`+
			`"total":"1047.29","posted_at":"2025-01-01 00:00:17.000421+00","cleared":"f","store":"17"}`, i)
		call.Objects = append(call.Objects, protocol.Object{Entity: "public.entry", UID: protocol.Text(fmt.Sprint(i)), Body: body})
	}
	benchmark.AgainstLibrary(b, "store a packet", count,
		func() error {
			newChunk(&call)
			return nil
		},
		func() error {
			text, err := json.Marshal(call.Objects, jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))
			s2.Encode(nil, text)
			return err
		})
}
