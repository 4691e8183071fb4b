package web

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sverka/internal/protocol"
)

var brokerChecks = []string{
	protocol.CheckNoRoster, protocol.CheckNoManifest, protocol.CheckNotInManifest, protocol.CheckNotDelivered,
	protocol.CheckCount, protocol.CheckChecksum, protocol.CheckTotal,
}

// partChecks are those of `sverka check`. Their words claim no more than another producer could mean by the same name.
var partChecks = []string{
	protocol.CheckUnreadable, protocol.CheckHeader, protocol.CheckTotal, protocol.CheckNoManifest, "date", "key", "unique",
}

func checkName(ctx context.Context, problem protocol.DayProblem) string {
	switch {
	case !problem.FromProducer:
		return word(ctx, "check", problem.Check)
	case slices.Contains(partChecks, problem.Check):
		return word(ctx, "part_check", problem.Check)
	}
	return t(ctx, "check.failed", "name", problem.Check)
}

// problemText is a problem's message in the pieces that are translated one by one.
type problemText struct{ place, fault, more string }

var afterLocation = regexp.MustCompile(`(?s)^((?:, \w+ \d+)?): (.*?)(?: (\(and \d+ more\)))?$`)

// splitProblem takes apart a message that begins with the location of one of the deliveries.
func splitProblem(message string, deliveries []protocol.Delivery) problemText {
	for _, d := range deliveries {
		rest, located := strings.CutPrefix(message, d.Location)
		if !located || d.Location == "" {
			continue
		}
		if pieces := afterLocation.FindStringSubmatch(rest); pieces != nil {
			return problemText{place: d.Location + pieces[1], fault: pieces[2], more: pieces[3]}
		}
	}
	return problemText{fault: message}
}
