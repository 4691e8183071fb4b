package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// source is the half that leads one session.
type source struct {
	*side

	session string
	once    bool
	replies chan reply // holds the latest
	reply   reply
	audits  int

	// What the last audit left.
	runID     string
	scope     scope
	toFill    []string
	errors    map[string]string
	summary   map[string]protocol.EntitySummary
	scanned   map[string]row.Hash // the sum of each table's rows on this side
	witnesses witnesses

	applied  int64
	tried    triedSet
	troubles troubles

	// wary stops the repairs from assuming that the target has the parents which the audit did not cover.
	wary bool
}

func newSource(s *side, session string, once bool) *source {
	return &source{side: s, session: session, once: once, replies: make(chan reply, 1), tried: triedSet{}}
}

// newSession sorts by time and reads well as a run's id.
func newSession() string { return time.Now().UTC().Format("20060102-150405-") + rand.Text()[:6] }

// lead runs work as a session. Work is stopped if the target half starts again meanwhile, or another run takes the link.
func (s *source) lead(ctx context.Context, work func(context.Context) error) error {
	if s.Repair {
		// What a killed run left must not go out now: its deletes were confirmed against a source that has moved on.
		if err := s.link.CancelUnfinished(ctx); err != nil {
			return err
		}
	}
	_, revision, err := latest[reply](ctx, s.side, protocol.Target)
	if err != nil {
		return err
	}
	workCtx, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { stop(s.watch(workCtx, revision)) })
	if err = work(workCtx); err != nil {
		err = cmp.Or(context.Cause(workCtx), err)
	}
	stop(nil)
	watcher.Wait()
	if err != nil {
		return err
	}
	return s.order(ctx, stepIdle, audit{})
}

func (s *source) watch(ctx context.Context, after int64) error {
	instance := ""
	return follow(ctx, s.side, after, func(r reply) error {
		switch {
		case r.Session != s.session && s.once:
			return errTakenOver
		case r.Session != s.session && instance == "":
			return nil // a late answer to an earlier session
		case r.Session != s.session:
			return errors.New("the target's agent follows another source agent; run only one for a link")
		case r.Abandons, instance != "" && r.Instance != instance:
			return errors.New("the target's agent has started again")
		}
		instance = r.Instance
		select {
		case <-s.replies:
		default:
		}
		s.replies <- r
		return nil
	})
}

func (s *source) order(ctx context.Context, next step, a audit) error {
	return s.publish(ctx, order{greeting: s.greet(s.session), Step: next, Audit: a})
}

// begin gives an order and, the first time, pairs the tables by the target's answer.
func (s *source) begin(ctx context.Context, next step, a audit) error {
	if err := s.order(ctx, next, a); err != nil || s.reply.Session != "" {
		return err
	}
	if !s.once {
		s.Progress.Step("calling the target's agent", 0)
	}
	if err := s.awaitReply(ctx, func() bool { return s.reply.Session != "" }); err != nil {
		return err
	}
	if err := s.pair(s.greet(s.session), s.reply.greeting); err != nil {
		return err
	}
	if warning, found := s.Selection.IdleExclude(s.offer.Catalog, s.reply.Offer.Catalog); found {
		s.Progress.Warn(warning)
	}
	for _, warning := range s.plan.Warnings {
		s.Progress.Warn(warning)
	}
	if s.plan.ComparesWithItself {
		s.Progress.Warn("the source and the target are one database, so its tables are compared with themselves; check the two URLs")
	}
	if len(s.plan.Selected()) == 0 {
		return errors.New("there is no table to compare: the source has none that this user can see, or all are excluded")
	}
	return nil
}

func (s *source) awaitReply(ctx context.Context, enough func() bool) error {
	for !enough() {
		select {
		case s.reply = <-s.replies:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// compare has both sides report, and returns once the broker has compared everything.
func (s *source) compare(ctx context.Context, within scope, fill bool) error {
	s.audits++
	a := audit{RunID: s.session + "-" + strconv.Itoa(s.audits), Scope: within, Fill: fill}
	if err := s.begin(ctx, stepAudit, a); err != nil {
		return err
	}
	s.announce(within.tables(s.plan))
	v, err := s.survey(ctx, a)
	if err != nil {
		return err
	}
	defer v.close()
	if err := s.awaitReply(ctx, func() bool { return s.reply.Reported.RunID == a.RunID }); err != nil {
		return err
	}
	reports, err := v.report(ctx, s.reply.Reported.Empty)
	if err != nil {
		return err
	}
	if reports+s.reply.Reported.Reports > 0 {
		if err := v.answerTasks(ctx); err != nil {
			return err
		}
	}

	s.runID, s.scope, s.toFill, s.errors = a.RunID, within, nil, v.errors()
	maps.Copy(s.errors, s.reply.Reported.Errors)
	for _, entity := range s.reply.Reported.Empty {
		if scan := v.tables[entity]; scan.err == nil && scan.count() > 0 {
			s.toFill = append(s.toFill, entity)
		}
	}
	s.summary, err = s.link.Summary(ctx)
	s.scanned = v.sums()
	s.witnesses = v.witnesses(s.summary)
	return err
}

func (s *source) announce(tables []*pairing.Table) {
	var rows int64
	for _, t := range tables {
		if t.Err == nil {
			rows += t.Source.Table.Rows + t.Target.Table.Rows
		}
	}
	again := ""
	if s.audits > 1 {
		again = " again"
	}
	s.Progress.Step(fmt.Sprintf("comparing %s%s", plural(len(tables), "table"), again), rows)
}

// reconcile audits and repairs, and does so again if a schema has changed meanwhile.
func (s *source) reconcile(ctx context.Context, within scope) error {
	for attempt := 1; ; attempt++ {
		if err := s.converge(ctx, within); err != nil {
			return err
		}
		changed, err := s.pairAgain(ctx, within)
		if err != nil {
			return err
		}
		if len(changed) == 0 || attempt == maxSchemaAttempts {
			for _, entity := range changed {
				s.errors[entity] = "its schema kept changing during the run; try again when the migration is over"
			}
			s.warnOfEmptyFilters()
			return nil
		}
		s.Progress.Warn("the schema of " + strings.Join(changed, ", ") + " has changed during the run, so the tables are compared again")
	}
}

// maxLevelRounds bounds the repairs that may change what differs without lessening it. A busy source has no end of them.
const maxLevelRounds = 2

// converge audits, then repairs and audits again for as long as that makes progress.
func (s *source) converge(ctx context.Context, within scope) error {
	if err := s.audit(ctx, within, s.Repair); err != nil {
		return err
	}
	levelRounds := 0
	for s.wary = false; s.Repair && s.reply.Applies; {
		before, applied, filling := s.unresolved(), s.applied, len(s.toFill) > 0
		if err := s.repair(ctx); err != nil {
			return err
		}
		// Each refusal finds one more parent, and a row has only a few. The next repair sends whole chains.
		climbing := !s.wary && lackedParents(s.troubles.outcomes)
		if s.wary = s.wary || climbing; s.applied == applied && !filling && !climbing {
			return nil
		}
		// Every table is read again, not only those written: a trigger may have changed any.
		if err := s.audit(ctx, within, false); err != nil {
			return err
		}
		after := s.unresolved()
		if filling || climbing || protocol.Total(after) < protocol.Total(before) {
			continue
		}
		// A difference that has turned into another, such as an extra into a missing, has not been tried yet.
		if maps.Equal(after, before) || levelRounds == maxLevelRounds {
			break
		}
		levelRounds++
	}
	return nil
}

// unresolved counts the link's discrepancies by table and kind.
func (s *source) unresolved() map[string]int64 {
	counts := map[string]int64{}
	for entity, summary := range s.summary {
		counts[entity+" accepted"] = summary.Accepted
		for kind, count := range summary.Open {
			counts[entity+" "+string(kind)] = count
		}
	}
	return counts
}

// warnOfEmptyFilters names the tables that look equal only because nothing of them was read.
func (s *source) warnOfEmptyFilters() {
	for _, t := range s.scope.tables(s.plan) {
		if t.Err != nil || s.errors[t.Entity] != "" || !t.Source.Scoped() && !t.Target.Scoped() {
			continue
		}
		if summary := s.summary[t.Entity]; summary.SourceCount == 0 && summary.TargetCount == 0 {
			s.Progress.Warn("the filter of " + t.Entity + " admits no row on either side, so nothing of it was compared")
		}
	}
}

func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
