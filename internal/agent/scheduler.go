package agent

import (
	"context"
	"maps"
	"slices"
	"time"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

const (
	// lookInterval is how often an idle source agent looks for something to do.
	lookInterval = time.Second
	// maxScoped is the most partitions of one table that are read by a filter. More are cheaper as one scan.
	maxScoped = 64
)

// scheduler is the long-running source half. It opens a session for the first audit, and whenever the broker asks for
// reports, an operator's decision or policy calls for a repair, or the audit period has passed.
type scheduler struct {
	*side

	report func(*Result)

	last     *source
	feed     string    // the cursor in the changes feed
	lastFull time.Time // when every table was last audited
	lastLoad time.Time
	period   time.Duration
	pause    time.Duration // the least rest after the last session
}

func (s *scheduler) run(ctx context.Context) error {
	for within := (scope{}); ; {
		err := s.session(ctx, within)
		if err == nil {
			within, err = s.awaitWork(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (s *scheduler) session(ctx context.Context, within scope) error {
	if err := s.readCatalog(ctx); err != nil {
		return err
	}
	if len(within) == 0 {
		s.lastFull = time.Now()
	}
	s.last = newSource(s.side, newSession(), false)
	if err := s.last.lead(ctx, func(ctx context.Context) error { return s.last.reconcile(ctx, within) }); err != nil {
		return err
	}
	if result := s.conclude(s.last); s.Repair && !s.last.reply.Applies && result.Differs() {
		s.Progress.Warn("nothing is repaired: the target's agent runs without --repair")
	}
	settings, err := s.link.Settings(ctx)
	s.period = time.Duration(settings.AuditPeriodSeconds * float64(time.Second))
	return err
}

// loadIfDue opens a session of the incremental loader.
func (s *scheduler) loadIfDue(ctx context.Context) error {
	if s.Incremental == nil || !s.last.reply.Applies || time.Since(s.lastLoad) < s.Incremental.Every {
		return nil
	}
	if err := s.readCatalog(ctx); err != nil {
		return err
	}
	loader := newSource(s.side, newSession(), false)
	if err := loader.lead(ctx, loader.load); err != nil {
		return err
	}
	s.lastLoad = time.Now()
	s.conclude(loader)
	return nil
}

func (s *scheduler) conclude(session *source) *Result {
	result := session.result()
	result.Applied = session.applied
	s.report(result)
	return result
}

// awaitWork loads what has changed and answers requests for bodies, until there is something to audit.
func (s *scheduler) awaitWork(ctx context.Context) (scope, error) {
	// A table that cannot be read stays due. Its database may only be restarting, or the trouble may last.
	if s.last.result().Failed() {
		s.pause = min(max(2*s.pause, lookInterval), maxPause)
	} else {
		s.pause = lookInterval / 10
	}
	due := partitionSet{}
	for rested := time.Now().Add(s.pause); ; {
		if err := s.loadIfDue(ctx); err != nil {
			return nil, err
		}
		if _, err := s.answerBodies(ctx, 0); err != nil {
			return nil, err
		}
		if err := s.addDecided(ctx, due); err != nil {
			return nil, err
		}
		if len(due) > 0 || time.Now().After(rested) {
			if err := s.addAsked(ctx, due); err != nil {
				return nil, err
			}
			// The broker knows only the partitions that it has heard of; a full audit finds new ones, and new tables.
			if s.period > 0 && time.Since(s.lastFull) > s.period {
				return scope{}, nil
			}
			if len(due) > 0 {
				return s.scopeOf(due), nil
			}
		}
		if err := sleep(ctx, lookInterval); err != nil {
			return nil, err
		}
	}
}

// partitionSet has partition ids by entity.
type partitionSet map[string]map[string]bool

func (s *scheduler) add(set partitionSet, entity string, ids ...string) {
	if t := s.plan.Table(entity); t == nil || !t.Selected {
		return
	}
	if set[entity] == nil {
		set[entity] = map[string]bool{}
	}
	for _, id := range ids {
		if id != "" {
			set[entity][id] = true
		}
	}
}

// addAsked adds the partitions that are due, overdue or requested.
func (s *scheduler) addAsked(ctx context.Context, due partitionSet) error {
	query := client.TaskQuery{Side: protocol.Source, Kinds: []protocol.TaskKind{protocol.TaskReport}}
	for {
		tasks, err := s.link.Tasks(ctx, query)
		if err != nil {
			return err
		}
		for _, task := range tasks.Items {
			s.add(due, task.Entity, task.PartitionID)
		}
		if tasks.NextCursor == nil {
			return nil
		}
		query.Cursor = *tasks.NextCursor
	}
}

// addDecided adds the partitions of discrepancies that may now be repaired, but for those that the last session tried
// as they stand. They are audited first, so that an approval is carried out only on what the operator saw.
func (s *scheduler) addDecided(ctx context.Context, due partitionSet) error {
	for s.Repair && s.last.reply.Applies {
		page, err := s.link.Changes(ctx, s.feed)
		if err != nil {
			return err
		}
		for _, d := range page.Items {
			if d.Status == protocol.DiscrepancyOpen && wants(&d, protocol.Policy{}) && !s.last.tried.has(&d) {
				s.add(due, d.Entity, d.PartitionID, d.Details.MovedFrom)
			}
		}
		if page.NextCursor != nil {
			s.feed = *page.NextCursor
		}
		if len(page.Items) == 0 {
			break
		}
	}
	return nil
}

// scopeOf reads a table whole when all or many of its partitions are due.
func (s *scheduler) scopeOf(due partitionSet) scope {
	within := scope{}
	for entity, ids := range due {
		within[entity] = nil
		if len(ids) <= maxScoped && int64(len(ids)) < protocol.Total(s.last.summary[entity].Partitions) {
			within[entity] = slices.Sorted(maps.Keys(ids))
		}
	}
	return within
}
