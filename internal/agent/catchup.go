package agent

import (
	"context"
	"fmt"
)

// catchUp waits until the target has passed each position that the tasks carry, or else for Settle.
func (v *survey) catchUp(ctx context.Context, byTable map[*tableScan][]task) error {
	caughtUp, seen := true, map[string]bool{}
	for _, tasks := range byTable {
		for _, t := range tasks {
			if seen[t.Position] {
				continue
			}
			seen[t.Position] = true
			passed, err := v.await(ctx, t.Position)
			if err != nil {
				return err
			}
			caughtUp = caughtUp && passed
		}
	}
	if caughtUp {
		return nil
	}
	return sleep(ctx, v.Settle)
}

// await answers whether the target is known to have passed the source's position. With --settle, the user has chosen
// to go on without knowing.
func (s *side) await(ctx context.Context, position string) (bool, error) {
	if position == "" || !s.offer.Catalog.Fed || s.stalled {
		return false, nil
	}
	passed, err := s.db.Await(ctx, position)
	switch {
	case err == nil || ctx.Err() != nil:
		return passed, err
	case s.Settle == 0:
		return false, fmt.Errorf("rows may be in flight to the target: %w. To judge them after a fixed wait instead, add --settle", err)
	}
	s.stalled = true
	s.Progress.Warn(fmt.Sprintf("%v; going by --settle instead", err))
	return false, nil
}
