package main

import (
	"encoding/json"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestCheckExitsAsDiffDoes(t *testing.T) {
	broker := brokertest.Start(t)
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{
		"shops.csv":        {Data: []byte("key,owner\nA,north-team\n")},
		"2026-09-15/A.csv": {Data: []byte("order_no\n1\n")},
	}))
	check := func(flags ...string) invocation {
		return invoke(t, "", append([]string{"check", ".", "--roster", "shops.csv", "--broker", broker.URL, "--token", broker.Token}, flags...)...)
	}

	whole := check("--date", "2026-09-15", "--unique", "order_no", "--publish", "--json")
	require.Equal(t, exitClean, whole.status, whole.stderr)
	var verdict protocol.Verdict
	require.NoError(t, json.Unmarshal([]byte(whole.stdout), &verdict))
	require.Equal(t, "2026-09-15/A.csv", verdict.Published.Parts[0].Location)

	silent := check("--date", "2026-09-16")
	require.Equal(t, exitDiffers, silent.status)
	require.Contains(t, silent.stdout, "A (owner north-team)")

	for flag, cause := range map[string]string{
		"--date=15.09.2026": "--date must be", "--pattern={shop}.csv": "{shop}", "--pattern=../{key}.csv": "under the folder",
		"--total-skip=C*": "COLUMN=GLOB", "--manifest=absent.json": "absent.json", "--timezone=Mars": "timezone",
	} {
		mistaken := check("--date", "2026-09-15", flag)
		require.Equal(t, exitFailed, mistaken.status, flag)
		require.Contains(t, mistaken.stderr, cause)
		require.Empty(t, mistaken.stdout)
	}
}
