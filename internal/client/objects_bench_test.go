package client

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/benchmark"
)

func BenchmarkHandWrittenJSON(b *testing.B) {
	const count = 5000
	var call protocol.PacketCall
	batch := protocol.Batch{BatchID: "packet-1-1-batch-1"}
	for i := range count {
		o := protocol.Object{
			Entity: "public.entry", UID: protocol.Text(fmt.Sprint(10 * i)), IfMatch: jsontext.Value(`"absent"`),
			Body: fmt.Appendf(nil, `{"id":"%d","guid":"c4ca4238-a0b9-2382-0dcc-509a6f75849b","title":"Entry %[1]d","comment":"5f1f2a3b4c5d6e7f",`+
				`"total":"1047.29","posted_at":"2025-01-01 00:00:17.000421+00","cleared":"f","store":"17"}`, i),
		}
		call.Objects = append(call.Objects, o)
		batch.Objects = append(batch.Objects, protocol.BatchObject{Entity: o.Entity, UID: o.UID, Body: o.Body, IfMatch: o.IfMatch, Mode: protocol.ModeUpsert})
	}
	batchJSON, err := json.Marshal(batch)
	require.NoError(b, err)
	lenient := jsontext.AllowDuplicateNames(true)

	benchmark.AgainstLibrary(b, "write a packet", count,
		func() error { _, err := (*packetBody)(&call).encode(); return err },
		func() error { _, err := json.Marshal(&call, lenient); return err })
	benchmark.AgainstLibrary(b, "read a batch", count,
		func() error { require.True(b, new(batchAnswer).decode(batchJSON)); return nil },
		func() error { return json.Unmarshal(batchJSON, new(protocol.Batch), lenient) })
}
