package client

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestAnswersAreWrittenAsTheLibraryWritesThem(t *testing.T) {
	call := protocol.Answers{LinkKey: protocol.LinkKey{SourceID: "a"}, Side: protocol.Source, Answers: []protocol.Answer{
		{TaskID: "1", Total: new(int64(2)), Items: []protocol.Item{{UID: "a", BodyHash: "x:1"}, {UID: `"`, Outside: true}}},
		{TaskID: "2", Digests: []byte("digests")},
		{Items: []protocol.Item{}},
	}}
	want, err := json.Marshal(call)
	require.NoError(t, err)
	got, err := encodeAnswers(call)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))
}
