package replication_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestACheckpointKeepsAnyJSONForItsLink(t *testing.T) {
	l := newLink(t, nil)
	const path = "/checkpoints/public.orders%2F%D1%91"
	l.Refused(t, http.StatusNotFound, http.MethodGet, l.path(path), nil)
	for _, value := range []string{`{"id":12345678901234567890.10,"s":"\u0000"}`, `null`} {
		want := `{"name":"public.orders/ё","value":` + value + `}`
		require.Equal(t, want, string(l.Do(t, http.MethodPut, path, `{"source_id": "shop", "value": `+value+`}`).Body))
		require.Equal(t, want, string(l.Do(t, http.MethodGet, l.path(path), nil).Body))
	}
	require.Contains(t, l.Refused(t, http.StatusUnprocessableEntity, http.MethodPut, l.path(path), `{}`), "value")

	other := linkOn(t, l.Server, "other", nil)
	other.Refused(t, http.StatusNotFound, http.MethodGet, other.path(path), nil)
}

func TestANoteIsReadOnceNewerThanWhatWasSeen(t *testing.T) {
	l := newLink(t, nil)
	const path = "/links/new/default/notes/source/catalog"
	put := func(value int) protocol.Note {
		return brokertest.Call[protocol.Note](t, l.Server, http.MethodPut, path, fields{"value": value})
	}
	require.Nil(t, get[*protocol.Note](l, path), "the link does not exist yet")
	first := put(1)
	require.Equal(t, &first, get[*protocol.Note](l, path))
	require.Nil(t, get[*protocol.Note](l, path+"?after=1"))
	require.Nil(t, get[*protocol.Note](l, "/links/new/default/notes/target/catalog"))

	replica := l.Replica(t)
	defer replica.OncePolling(t, func() { put(2) })()
	second := get[protocol.Note](l.through(replica), path+"?after=1&wait=60")
	require.Greater(t, second.Revision, first.Revision)
	require.JSONEq(t, "2", string(second.Value))
}

func TestALateOrRepeatedNoteUndoesNothing(t *testing.T) {
	l := newLink(t, nil)
	const path = "/links/shop/default/notes/source/order"
	put := func(value, ifRevision int) int64 {
		return brokertest.Call[protocol.Note](t, l.Server, http.MethodPut, path, fields{"value": value, "if_revision": ifRevision}).Revision
	}
	require.Equal(t, []int64{1, 1, 2, 2, 3}, []int64{put(10, 0), put(10, 0), put(20, 1), put(20, 1), put(30, 2)})
	for _, late := range []fields{{"value": 20, "if_revision": 1}, {"value": 31, "if_revision": 2}, {"value": 30, "if_revision": 7}} {
		require.Contains(t, l.Refused(t, http.StatusConflict, http.MethodPut, path, late), "if_revision")
	}
	require.JSONEq(t, "30", string(get[protocol.Note](l, path).Value))
}
