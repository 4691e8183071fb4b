package postgres

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The server sends its last bytes when the reader is already waiting, and they are far fewer than a muted socket announces.
func TestShortEndOfALongResultArrives(t *testing.T) {
	f := newFixture(t, "")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	results, err := f.db.runScript(ctx, fmt.Sprintf("SELECT repeat('x', %d); SELECT 'end' FROM pg_sleep(0.2)", 3*longResult))
	require.NoError(t, err)
	require.Len(t, results[0][0][0], 3*longResult)
	require.Equal(t, "end", string(results[1][0][0]))

	results, err = f.db.runScript(ctx, "SELECT 'next' FROM pg_sleep(0.2)")
	require.NoError(t, err)
	require.Equal(t, "next", string(results[0][0][0]))
}
