package client

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestObjectsCrossARealBrokerByTheQuickPaths(t *testing.T) {
	t.Parallel()
	broker := brokertest.Start(t)
	c := New(broker.URL, broker.Token, nil)
	defer c.Close()
	link := c.Link(protocol.LinkKey{SourceID: "a/b c"})
	sent := []protocol.Object{
		{Entity: `Заказ "1"`, UID: `\`, Version: "7", Label: "Order 7", Group: "g", IfMatch: []byte(`"absent"`), Body: []byte(`{"a": [1, "}\\", {"mode":null}],"objects":[]}`),
			Refs: []protocol.ObjectKey{{Entity: "E", UID: "1"}, {Entity: "E", UID: "\n"}}},
		{Entity: "E", UID: "2", Group: "g", Deleted: true},
		{Entity: "E", UID: "3", Body: []byte("1.10")},
	}
	_, err := link.PostPacket(t.Context(), protocol.PacketCall{Phase: protocol.PhaseRepair, Objects: sent, Position: `,"objects":[`})
	require.NoError(t, err)

	data, err := c.send(t.Context(), request{method: http.MethodGet, path: "/export/next", query: link.query("consumer", "one")}, nil)
	require.NoError(t, err)
	var quick batchAnswer
	var general protocol.Batch
	require.True(t, quick.decode(data), "the broker's spelling has changed: %s", data)
	require.NoError(t, json.Unmarshal(data, &general))
	require.Equal(t, general, protocol.Batch(quick))
	for i, o := range general.Objects {
		require.Equal(t, sent[i].Key(), o.Key())
		require.Equal(t, sent[i].Deleted, o.Mode == protocol.ModeDelete)
		require.ElementsMatch(t, sent[i].Refs, o.Refs)
	}
	require.Equal(t, sent[0].Body, general.Objects[0].Body)
}

func FuzzABatchReadsAsTheGeneralDecoderReadsIt(f *testing.F) {
	const object = `{"entity":"E","uid":"\u0031","version":null,"body":{"a":"\\\"]"},"refs":[{"entity":"E","uid":"2"}],"if_match":"x","mode":"upsert","group":null}`
	f.Add([]byte(`{"batch_id":"b","objects":[` + object + "," + object + `]}`))
	f.Add([]byte(`{"batch_id":"b","objects":[{"entity":"E","uid":"`))
	f.Add([]byte(`{"batch_id":"b","objects":[]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var quick batchAnswer
		var general protocol.Batch
		if quick.decode(data) && json.Unmarshal(data, &general) == nil {
			want, _ := json.Marshal(general.Objects)
			got, _ := json.Marshal(quick.Objects)
			require.Equal(t, string(want), string(got))
		}
	})
}
