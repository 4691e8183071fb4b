package pairing

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
)

func TestARepairOfAPrimaryFromItsReplicaIsRefused(t *testing.T) {
	t.Parallel()
	database := func(mark string, upstreams ...connector.Upstream) Offer {
		o := offer("a.t id")
		o.Repairs = true
		o.Catalog.Replication = connector.Replication{Marks: []string{mark}, Upstreams: upstreams}
		return o
	}
	follows := func(mark string) connector.Upstream { return connector.Upstream{Mark: mark, Evidence: "follows it"} }
	followed := func(mark string) connector.Upstream { return connector.Upstream{Mark: mark, MaybeFormer: true} }

	for name, c := range map[string]struct {
		source, target Offer
		refused        bool
	}{
		"the right way":                {database("a"), database("b", follows("a")), false},
		"the wrong way":                {database("b", follows("a")), database("a"), true},
		"a replica that may be gone":   {database("b", followed("a")), database("a"), true},
		"a replica of a third":         {database("b", follows("c")), database("a"), false},
		"two replicas of one":          {database("b", follows("c")), database("a", follows("c")), false},
		"both ways":                    {database("b", follows("a")), database("a", follows("b")), false},
		"both ways, both stopped":      {database("b", followed("a")), database("a", followed("b")), false},
		"a failover, the right way":    {database("b", followed("a")), database("a", follows("b")), false},
		"a failover, from the demoted": {database("a", followed("b"), follows("b")), database("b", followed("a")), true},
	} {
		_, err := tryPair(t, c.source, c.target, "")
		require.Equal(t, c.refused, err != nil, "%s: %v", name, err)
	}

	replica := database("b", follows("a"))
	primary := database("a")
	primary.Repairs = false
	require.Contains(t, pair(t, replica, primary, "").Warnings[0], "the source, which follows it")
	replica.Plans = true
	_, err := tryPair(t, replica, primary, "")
	require.ErrorContains(t, err, "--allow-reverse")
	primary.Repairs = true
	primary.AllowReverse = true
	require.Empty(t, pair(t, replica, primary, "").Warnings)
}
