package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/links"
	"sverka/internal/protocol"
)

// Holds says of each root whether it may go out, under the link's settings with policy standing in. It changes nothing.
func Holds(ctx context.Context, tx pgx.Tx, link links.Link, policy protocol.Policy, roots []Root) ([]Verdict, error) {
	verdicts, err := judgeByDiscrepancies(ctx, tx, link, policy, roots)
	if err != nil {
		return nil, err
	}

	// Where inserts wait for an operator, an object that no discrepancy speaks of goes out only if the target is known to have it.
	var unaudited []int
	var keys []protocol.ObjectKey
	for i, root := range roots {
		if root.Deleted || verdicts[i].Held || verdicts[i].audited {
			continue
		}
		if link.Settings.PolicyUnder(policy, root.Key.Entity).Missing == protocol.MissingManual {
			unaudited = append(unaudited, i)
			keys = append(keys, root.Key)
		}
	}
	present, err := Present(ctx, tx, link.ID, keys)
	if err != nil {
		return nil, err
	}
	for k, i := range unaudited {
		// A dependency is written only if it is absent, which is just what may not happen.
		if !present[k] || roots[i].Dependency {
			verdicts[i] = Verdict{Held: true, Reason: protocol.HoldUnaudited}
		}
	}
	return verdicts, nil
}
