package agent

import (
	"context"
	"errors"
	"time"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/history"
	"sverka/internal/agent/schedule"
	"sverka/internal/agent/session"
	"sverka/internal/agent/side"
	"sverka/internal/protocol"
)

// lookInterval is how often an idle source agent looks for something to do.
const lookInterval = time.Second

// standingSource is the long-running source half. It opens a session for the first audit, and whenever the broker asks
// for reports, an operator's decision or policy calls for a repair, or the audit period has passed.
type standingSource struct {
	half    *session.Half
	options Options
	history *history.Agent
	report  func(*Result)

	timetable *schedule.Timetable // nil without a schedule
	retry     schedule.Retry

	changesCursor string    // in the broker's feed of changed discrepancies
	lastFullAudit time.Time // when every table was last audited
	lastLoad      time.Time
	rest          time.Duration // the least pause after the last session
}

// endedSession is what the wait for the next session needs to know of the last.
type endedSession struct {
	audit   *audit.Audit
	tried   schedule.Tried
	repairs bool // both halves have --repair
	failed  bool // some table was not compared

	// putOff is what was left undone by a session that ran out of time. It is nil after any other.
	putOff schedule.Requests
}

func (s *standingSource) run(ctx context.Context) error {
	if s.options.Schedule != nil {
		return s.runBySchedule(ctx)
	}
	ended, err := s.reconcile(ctx, nil)
	if err != nil {
		return err
	}
	return s.serve(ctx, ended)
}

// serve waits for work and does it, until something fails.
func (s *standingSource) serve(ctx context.Context, ended endedSession) error {
	for {
		subset, err := s.awaitWork(ctx, ended)
		if err != nil {
			return err
		}
		ended, err = s.reconcile(ctx, subset)
		if err != nil {
			return err
		}
	}
}

// sessionKind is how much a session compares.
type sessionKind int

const (
	fullAudit sessionKind = iota
	partialAudit
	incrementalLoad
)

// inSession runs work as a new session, and records and reports its result.
func (s *standingSource) inSession(ctx context.Context, kind sessionKind, work func(context.Context, *sourceHalf) (*Result, error)) (*Result, error) {
	if err := s.half.ReadCatalog(ctx); err != nil {
		return nil, err
	}
	record := newRecord(session.NewID(), protocol.CommandAgent, s.options)
	record.Incremental = kind == incrementalLoad
	recording := s.history.Begin(ctx, record)
	source := &sourceHalf{options: s.options}
	source.options.Progress = recording
	s.half.Side.Progress = recording

	var result *Result
	err := leadWithin(ctx, s.half, record.ID, s.options.MaxRunTime, func(ctx context.Context, leader *session.Source) (err error) {
		source.session = leader
		result, err = work(ctx, source)
		return err
	})
	if err != nil {
		result = &Result{}
	}
	result.Applied = source.applied
	result.Undo = source.applied > 0 && source.session.TargetJournals()
	if err == nil && kind == partialAudit {
		status, failure := s.half.Side.Link.Status(ctx)
		recording.Run.Partial = failure != nil || status.DiscrepanciesOpen > 0
	}
	noteSession(&recording.Run, source.session)
	endRecording(ctx, recording, result, err)
	if err != nil {
		return nil, err
	}
	s.report(result)
	return result, nil
}

func (s *standingSource) reconcile(ctx context.Context, subset audit.Subset) (endedSession, error) {
	kind := partialAudit
	if len(subset) == 0 {
		kind = fullAudit
		s.lastFullAudit = time.Now()
	}
	began := time.Now()
	ended := endedSession{tried: schedule.Tried{}}
	result, err := s.inSession(ctx, kind, func(ctx context.Context, source *sourceHalf) (*Result, error) {
		if err := s.awaitTarget(ctx, source.session); err != nil {
			return nil, err
		}
		if kind == fullAudit {
			if err := source.warnOfStricterLinks(ctx); err != nil {
				return nil, err
			}
		}
		source.offered = ended.tried.Add
		found, err := source.reconcile(ctx, subset)
		if err != nil {
			return nil, err
		}
		ended.audit = found
		ended.repairs = s.options.Repair && source.session.TargetApplies()
		result := source.auditResult(found)
		// The audit stands, and would only be repeated for ever if a full disk failed it.
		if err := source.explain(ctx, found, result, nil, false); err != nil && ctx.Err() == nil {
			source.options.Progress.Warn(err.Error())
		}
		return result, source.complete(ctx, found) // even if a table has failed, or the others would never be read again
	})
	if errors.Is(err, ErrOutOfTime) {
		return s.putOffTheRest(ctx, kind, err)
	}
	if err != nil {
		return ended, err
	}
	ended.failed = result.Failed()
	s.retry.After(began, time.Now(), result.Refused > 0)
	if s.options.Repair && !ended.repairs && result.Differs() {
		s.options.Progress.Warn("nothing is repaired: the target's agent runs without --repair")
	}
	if kind == fullAudit {
		return ended, s.settleSchedule(ctx)
	}
	return ended, nil
}

// awaitWork loads what has changed and gives copies of rows to the console, until there is something to audit.
func (s *standingSource) awaitWork(ctx context.Context, ended endedSession) (audit.Subset, error) {
	settings, err := s.half.Side.Link.Settings(ctx)
	if err != nil {
		return nil, err
	}
	auditPeriod := time.Duration(settings.AuditPeriodSeconds * float64(time.Second))

	// A table that cannot be read stays due. Its database may only be restarting, or the trouble may last.
	if ended.failed {
		s.rest = min(max(2*s.rest, lookInterval), maxPause)
	} else {
		s.rest = lookInterval / 10
	}
	restUntil := time.Now().Add(s.rest)

	due := schedule.Since(ended.audit)
	for {
		if err := s.betweenAudits(ctx, ended, due); err != nil {
			return nil, err
		}
		if due.Any() || time.Now().After(restUntil) {
			// The broker knows only the partitions that it has heard of; a full audit finds new ones, and new tables.
			whole, err := s.isFullAuditDue(ctx, auditPeriod)
			if whole || err != nil {
				return nil, err
			}
			if err := s.addRequested(ctx, ended, due); err != nil {
				return nil, err
			}
			if due.Any() {
				return due.Subset(), nil
			}
		}
		if err := side.Sleep(ctx, lookInterval); err != nil {
			return nil, err
		}
	}
}

func (s *standingSource) isFullAuditDue(ctx context.Context, auditPeriod time.Duration) (bool, error) {
	if s.timetable != nil {
		return s.isScheduledNow(ctx)
	}
	return auditPeriod > 0 && time.Since(s.lastFullAudit) > auditPeriod, nil
}

// addRequested adds what the broker wants reports of. Under a schedule, a partition that has merely fallen due waits for
// its time, unless a table has just failed then. So does one that a session had no time for.
func (s *standingSource) addRequested(ctx context.Context, ended endedSession, due *schedule.Due) error {
	waits := ended.putOff != nil
	if s.timetable != nil {
		waits = !ended.failed || !s.timetable.InGrace(time.Now())
	}
	if waits {
		return due.AddAskedFor(ctx, ended.putOff)
	}
	return due.AddRequested(ctx)
}

// betweenAudits does what is left to an idle agent, and adds to due what operators have decided meanwhile.
func (s *standingSource) betweenAudits(ctx context.Context, ended endedSession, due *schedule.Due) (err error) {
	if ended.repairs {
		if err := s.loadIfDue(ctx); err != nil {
			return err
		}
	}
	if !s.options.NoBodies {
		if _, err := audit.UploadCopies(ctx, ended.audit.Source, 0); err != nil {
			return err
		}
	}
	if !ended.repairs {
		return nil
	}
	if err := s.retry.AddIfDue(ctx, due, time.Now(), s.timetable != nil); err != nil {
		return err
	}
	s.changesCursor, err = due.AddDecided(ctx, s.changesCursor, ended.tried)
	return err
}

func (s *standingSource) loadIfDue(ctx context.Context) error {
	incremental := s.options.Incremental
	if incremental == nil || time.Since(s.lastLoad) < incremental.Every {
		return nil
	}
	_, err := s.inSession(ctx, incrementalLoad, func(ctx context.Context, source *sourceHalf) (*Result, error) { return source.load(ctx, false) })
	s.lastLoad = time.Now()
	if errors.Is(err, ErrOutOfTime) { // the next load goes on from the cursor
		s.options.Progress.Warn(err.Error())
		return nil
	}
	return err
}
