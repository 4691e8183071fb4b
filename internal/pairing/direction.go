package pairing

import (
	"fmt"
	"slices"

	"sverka/internal/connector"
)

// checkDirection refuses a repair that would overwrite a primary with the rows of its own replica.
// It returns a warning instead when nothing would be written.
func checkDirection(source, target Offer) (warning string, err error) {
	evidence, reversed := isReversed(source.Catalog.Replication, target.Catalog.Replication)
	if !reversed || source.AllowReverse || target.AllowReverse {
		return "", nil
	}
	finding := "the target appears to feed the source, which " + evidence
	if !source.Plans && (!source.Repairs || !target.Repairs) {
		return finding + "; the two URLs may be swapped", nil
	}
	return "", fmt.Errorf("%s. A repair would overwrite newer rows with the replica's older ones. "+
		"Swap the source and the target, or add --allow-reverse if this direction is meant", finding)
}

// isReversed reports whether the target feeds the source, and the source does not feed the target.
func isReversed(source, target connector.Replication) (evidence string, reversed bool) {
	backward, fedBackward := findUpstream(source, target)
	if !fedBackward {
		return "", false
	}
	forward, fedForward := findUpstream(target, source)
	// After a failover the new primary still holds the old one's changes. That is no two-way replication.
	failedOver := forward.MaybeFormer && !backward.MaybeFormer
	return backward.Evidence, !fedForward || failedOver
}

// findUpstream returns the best evidence that primary feeds replica.
func findUpstream(replica, primary connector.Replication) (best connector.Upstream, found bool) {
	for _, upstream := range replica.Upstreams {
		if !slices.Contains(primary.Marks, upstream.Mark) {
			continue
		}
		if !upstream.MaybeFormer {
			return upstream, true
		}
		best = upstream
		found = true
	}
	return best, found
}
