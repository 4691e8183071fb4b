package side

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// Lag is what a session knows of replication into the target. A row that replication has yet to bring is "in flight":
// it is no difference, and writing it would stop the replication on a duplicate key.
type Lag struct {
	// TargetIsFed says that replication writes to the target.
	TargetIsFed bool

	// Settle is how long the target waits before it reads a differing row again, when it cannot tell what feeds it.
	Settle time.Duration

	// gaveUp says that waiting for a position has failed once in this session, and is not tried again.
	gaveUp bool

	// withheld says that this side's server has refused to tell its position, and is not asked again.
	withheld bool

	// firstSeen has, on the target, when each position came that only time can pass.
	firstSeen map[string]time.Time
}

const (
	// unknownPosition begins the position of a source that withholds the real one. The rest tells snapshots apart.
	unknownPosition = "unknown "

	// defaultSettle stands in for --settle where replication is known to be at work, and its position is withheld.
	defaultSettle = 5 * time.Second
)

// IsPossible says that rows may be in flight.
func (l *Lag) IsPossible() bool { return l.TargetIsFed || l.Settle > 0 }

// MayLag reports whether this side is a target whose rows may be in flight.
func (s *Side) MayLag() bool {
	return s.Name == protocol.Target && s.Lag.IsPossible()
}

// Position returns how far the target must get to have all that a snapshot of the source sees.
// It is empty on the target, and when nothing feeds the target.
func (s *Side) Position(ctx context.Context, snapshot connector.Snapshot) (string, error) {
	if s.Name != protocol.Source || !s.Lag.TargetIsFed {
		return "", nil
	}
	if !s.Lag.withheld {
		position, err := snapshot.Position(ctx)
		if err == nil {
			return position, nil
		}
		if !errors.Is(err, connector.ErrNoPosition) {
			return "", fmt.Errorf("read the source's position: %w", err)
		}
		s.noteWithheld(err)
	}
	return unknownPosition + rand.Text(), nil
}

func (s *Side) noteWithheld(refusal error) {
	s.Lag.withheld = true
	s.Progress.Warn(fmt.Sprintf("on the %s, %v. Rows in flight are given --settle to arrive, or %s without it", s.Name, refusal, defaultSettle))
}

// dueAt returns when a position that cannot be followed counts as passed. The time runs from the first call for it.
func (l *Lag) dueAt(position string) time.Time {
	if l.firstSeen == nil {
		l.firstSeen = map[string]time.Time{}
	}
	if _, seen := l.firstSeen[position]; !seen {
		l.firstSeen[position] = time.Now()
	}
	return l.firstSeen[position].Add(cmp.Or(l.Settle, defaultSettle))
}

// AwaitPosition waits, on the target, for replication to pass a position of the source, and reports whether it is
// known to have. With --settle, the user has chosen to go on without knowing. Where either server withholds its
// position, that much time stands in for it.
func (s *Side) AwaitPosition(ctx context.Context, position string) (bool, error) {
	if position == "" || !s.Lag.TargetIsFed || s.Lag.gaveUp {
		return false, nil
	}
	if s.Lag.withheld || strings.HasPrefix(position, unknownPosition) {
		return true, Sleep(ctx, time.Until(s.Lag.dueAt(position)))
	}
	passed, err := s.DB.Await(ctx, position)
	switch {
	case errors.Is(err, connector.ErrNoPosition):
		s.noteWithheld(err)
		return s.AwaitPosition(ctx, position)
	case err == nil || ctx.Err() != nil:
		return passed, err
	case s.Lag.Settle == 0:
		return false, fmt.Errorf("rows may be in flight to the target: %w. To judge them after a fixed wait instead, add --settle", err)
	}
	s.Lag.gaveUp = true
	s.Progress.Warn(fmt.Sprintf("%v; going by --settle instead", err))
	return false, nil
}

// CatchUp waits until the target has passed each of the positions or, where that cannot be known, for Lag.Settle.
func (s *Side) CatchUp(ctx context.Context, positions []string) error {
	for _, position := range positions {
		s.Lag.dueAt(position) // so that their waits overlap
	}
	caughtUp := true
	for _, position := range positions {
		passed, err := s.AwaitPosition(ctx, position)
		if err != nil {
			return err
		}
		caughtUp = caughtUp && passed
	}
	if caughtUp {
		return nil
	}
	return Sleep(ctx, s.Lag.Settle)
}
