package round

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// A report that is retried across an upgrade must still be known as a repeat.
func TestDigestsAreThoseThatTheFirstReleaseStored(t *testing.T) {
	plain := protocol.Report{RunID: "r", Count: new(int64(3)), UIDHash: "x:AB"}
	full := protocol.Report{
		RunID: "прогон", Count: new(int64(2)), VersioningEnabled: true, Buckets: "b", Confirm: true, Live: true,
		Items: []protocol.Item{{UID: "b", Version: "1", BodyHash: "x:1", Label: "B"}, {UID: "a", Version: "2", BodyHash: "x:2"}},
		Errors: []protocol.ReportError{
			{UID: "a", Ref: &protocol.ObjectKey{Entity: "E", UID: "\"1\""}}, {UID: "b", Ref: &protocol.ObjectKey{Entity: "E", UID: "2"}}, {Message: "no"},
		},
	}
	require.Equal(t, uint32(3128003503), PrepareReport(&plain, DefaultSliceItems).digest)
	require.Equal(t, uint32(2049797687), PrepareReport(&full, DefaultSliceItems).digest)
}
