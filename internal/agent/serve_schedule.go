package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/schedule"
	"sverka/internal/agent/session"
	"sverka/internal/protocol"
)

// runBySchedule audits every table only when the schedule says, however often the agent starts or connects again.
// Between those times it still loads, and audits what operators ask for or decide.
func (s *standingSource) runBySchedule(ctx context.Context) error {
	timetable, err := schedule.LoadTimetable(ctx, s.half.Side.Link, *s.options.Schedule, time.Now())
	if err != nil {
		return err
	}
	s.timetable = timetable
	if err := s.announceNextAudit(ctx); err != nil {
		return err
	}
	ended, err := s.firstSession(ctx)
	if err != nil {
		return err
	}
	return s.serve(ctx, ended)
}

func (s *standingSource) firstSession(ctx context.Context) (endedSession, error) {
	due, err := s.isScheduledNow(ctx)
	if err != nil {
		return endedSession{}, err
	}
	if due {
		return s.reconcile(ctx, nil)
	}
	return s.pairOnly(ctx)
}

// pairOnly pairs the tables without an audit, so that the agent can work until the next, and a mistake shows at once.
func (s *standingSource) pairOnly(ctx context.Context) (endedSession, error) {
	ended := endedSession{audit: &audit.Audit{}, tried: schedule.Tried{}}
	if err := s.half.ReadCatalog(ctx); err != nil {
		return ended, err
	}
	err := session.Lead(ctx, s.half, session.NewID(), func(ctx context.Context, leader *session.Source) error {
		if err := s.pairInTime(ctx, leader); err != nil {
			return err
		}
		ended.audit.Source = leader.Side()
		ended.repairs = s.options.Repair && leader.TargetApplies()
		return nil
	})
	if err != nil {
		return ended, err
	}
	link := s.half.Side.Link
	ended.audit.Totals, err = link.Summary(ctx)
	if err != nil {
		return ended, err
	}
	return ended, ended.tried.AddUndecided(ctx, link)
}

// putOffTheRest follows a session that ran out of time. Beginning it again at once would defeat the limit, so all that
// is due or decided by now waits for the next audit of every table.
func (s *standingSource) putOffTheRest(ctx context.Context, kind sessionKind, cause error) (endedSession, error) {
	s.options.Progress.Warn(cause.Error() + "; the rest waits for the next audit")
	if kind == fullAudit {
		if err := s.settleSchedule(ctx); err != nil {
			return endedSession{}, err
		}
	}
	ended, err := s.pairOnly(ctx)
	if err != nil {
		return ended, err
	}
	skipped := schedule.Since(ended.audit)
	s.changesCursor, err = skipped.AddDecided(ctx, s.changesCursor, ended.tried)
	if err != nil {
		return ended, err
	}
	ended.putOff, err = skipped.OpenRequests(ctx)
	return ended, err
}

// isScheduledNow reports whether an audit's time has come. It first gives up those that it is too late for, as a failed run.
func (s *standingSource) isScheduledNow(ctx context.Context) (bool, error) {
	now := time.Now()
	if now.After(s.timetable.Deadline()) {
		missed := fmt.Errorf("the audit of %s was missed: it was not made within --schedule-grace, %s",
			s.timetable.Next().Format(schedule.TimeLayout), s.timetable.Grace)
		if err := s.timetable.Settle(ctx, now.Add(-s.timetable.Grace)); err != nil {
			return false, err
		}
		s.options.Progress.Warn(missed.Error())
		s.history.Fail(ctx, newRecord(session.NewID(), protocol.CommandAgent, s.options), missed)
		s.history.SetTrouble(nil)
		if err := s.announceNextAudit(ctx); err != nil {
			return false, err
		}
	}
	return s.timetable.IsDue(now), nil
}

// awaitTarget keeps a target that was away all night from starting the night's audit at noon.
func (s *standingSource) awaitTarget(ctx context.Context, leader *session.Source) error {
	if s.timetable == nil || !s.timetable.IsDue(time.Now()) {
		return nil
	}
	return s.pairInTime(ctx, leader)
}

// pairInTime stops waiting for the target's half when it is too late for the next audit, which is then known to be missed.
func (s *standingSource) pairInTime(ctx context.Context, leader *session.Source) error {
	if s.timetable == nil {
		return leader.Pair(ctx)
	}
	late := errors.New("the target's agent did not answer within --schedule-grace")
	ctx, cancel := context.WithDeadlineCause(ctx, s.timetable.Deadline(), late)
	defer cancel()
	return leader.Pair(ctx)
}

// settleSchedule follows an audit of every table, which also stands for those whose time came while it ran.
func (s *standingSource) settleSchedule(ctx context.Context) error {
	if s.timetable == nil {
		return nil
	}
	if err := s.timetable.Settle(ctx, time.Now()); err != nil {
		return err
	}
	return s.announceNextAudit(ctx)
}

func (s *standingSource) announceNextAudit(ctx context.Context) error {
	settings, err := s.half.Side.Link.Settings(ctx)
	if err != nil {
		return err
	}
	if warning := s.timetable.PeriodWarning(settings, time.Now()); warning != "" {
		s.options.Progress.Warn(warning)
	}
	if !s.timetable.IsDue(time.Now()) {
		s.options.Progress.Step("the next audit is at "+s.timetable.Next().Format(schedule.TimeLayout), 0)
	}
	return nil
}
