package protocol_test

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func FuzzObjectsDecodeAsAPlainList(f *testing.F) {
	for _, seed := range []string{
		`null`, `[]`, `{}`, `[null]`, `[1]`, `[{"entity": "E"`, `[{"entity": "E",}]`, `[{"uid": "\ud800"}]`,
		`[{"entity": "E", "uid": "a", "body": {"n": 1.0}, "version": 7, "if_match": "x", "group": "g", "deleted": false},
		  {"entity": "\u0045", "\u0075id": "a\"b", "body": null, "refs": [{"entity": "E", "uid": 1}, {"uid": null}, null]}]`,
		`[{"entity": null, "uid": null, "refs": null, "if_match": null, "deleted": null}, {"refs": []}]`,
		`[{"bdoy": 1}]`, `[{"Entity": "E"}]`, `[{"entity": 1}]`, `[{"uid": []}]`, `[{"deleted": "yes"}]`,
		`[{"refs": {}}]`, `[{}, {"refs": [{}, {"id": 1}]}]`, `[{"refs": ["a"]}]`,
	} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, strict bool) {
		var want []protocol.Object
		var got protocol.Objects
		wantErr := json.Unmarshal([]byte(text), &want, json.RejectUnknownMembers(strict))
		gotErr := json.Unmarshal([]byte(text), &got, json.RejectUnknownMembers(strict))
		if wantErr == nil {
			require.NoError(t, gotErr)
			require.Equal(t, want, []protocol.Object(got))
			return
		}
		require.Error(t, gotErr)
		if wantShape, ok := errors.AsType[*json.SemanticError](wantErr); ok {
			gotShape, _ := errors.AsType[*json.SemanticError](gotErr)
			require.NotNil(t, gotShape, gotErr)
			require.Equal(t, wantShape.JSONPointer, gotShape.JSONPointer)
		}
	})
}
