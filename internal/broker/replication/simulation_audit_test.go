package replication_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

var partitions = []string{"monday", "tuesday"}

// How much a report says. The less it says, the fewer faults it can see.
const (
	byCount = iota
	byUIDs
	byVersions
	byLists
)

// audit is one run over one partition, with what each side held when it began.
type audit struct {
	run, partition string
	sides          map[protocol.Side]store
	confirms       bool
}

func (a *audit) items(side protocol.Side) []protocol.Item {
	items := []protocol.Item{}
	for _, uid := range a.sides[side].uids() {
		items = append(items, protocol.Item{UID: protocol.Text(uid), Version: protocol.Text(fmt.Sprint(a.sides[side][uid].Version))})
	}
	return items
}

// shows says whether a discrepancy's fault was there when the run began.
func (a *audit) shows(d protocol.Discrepancy) bool {
	source, atSource := a.sides[protocol.Source][*d.SourceUID]
	target, atTarget := a.sides[protocol.Target][*d.SourceUID]
	switch d.Kind {
	case protocol.KindMissing:
		return atSource && !atTarget
	case protocol.KindExtra:
		return atTarget && !atSource
	default:
		return atSource && atTarget && source.Version != target.Version
	}
}

func (s *simulation) auditAtRandom() { s.audit(pick(s, partitions), min(s.IntN(6), byLists)) }

func (s *simulation) audit(partition string, detail int) {
	a := &audit{run: fmt.Sprint("run", s.tick()), partition: partition, sides: map[protocol.Side]store{
		protocol.Source: maps.Clone(s.source), protocol.Target: maps.Clone(s.target),
	}}
	for _, held := range a.sides {
		maps.DeleteFunc(held, func(_ string, r record) bool { return r.Partition != partition })
	}
	a.confirms = s.sliced && detail != byUIDs && !s.oneIn(4)
	s.audits[a.run] = a
	if s.partial[partition] {
		s.seen["cut off"]++
	}
	first := pick(s, []protocol.Side{protocol.Source, protocol.Target})
	for _, side := range []protocol.Side{first, first.Other()} {
		call := func() { s.report(a, side, detail) }
		s.network(call)
		s.delayed = append(s.delayed, call)
	}
	for s.calm && s.recheck(a) {
	}
}

// recheckAtRandom takes some round a few slices on. It may well be cut off by the next audit.
func (s *simulation) recheckAtRandom() {
	known := list[protocol.Partition](s.link, s.path("/reconcile/partitions?state=needs_items"))
	if len(known) == 0 {
		return
	}
	a := s.audits[*pick(s, known).RunID]
	for range 1 + s.IntN(4) {
		s.recheck(a)
	}
}

// recheck answers one of the audit's recheck tasks, in any order, and reports whether it had one.
func (s *simulation) recheck(a *audit) bool {
	var tasks []protocol.Task
	for _, side := range []string{"source", "target"} {
		tasks = append(tasks, get[protocol.Tasks](s.link, s.path("/reconcile/tasks?kind=recheck&side="+side+"&run_id="+a.run)).Items...)
	}
	if len(tasks) == 0 {
		return false
	}
	task := pick(s, tasks)
	items := slices.DeleteFunc(a.items(task.Side), func(item protocol.Item) bool { return !slices.Contains(task.UIDs, string(item.UID)) })
	for i := range items {
		items[i].BodyHash = "version:" + string(items[i].Version)
	}
	s.evidence = a
	s.network(func() { post[any](s.link, "/reconcile/tasks/"+task.ID+"/recheck", fields{"items": items}) })
	return true
}

// report sends one side's report, and the lists that the broker then asks for.
func (s *simulation) report(a *audit, side protocol.Side, detail int) {
	items := a.items(side)
	report := protocol.Report{LinkKey: s.key(), Side: side, PartitionID: a.partition, Entity: "E", RunID: a.run, Count: new(int64(len(items)))}
	report.VersioningEnabled = detail != byUIDs
	report.Confirm = a.confirms
	switch detail {
	case byLists:
		report.Items = items
	case byVersions:
		report.VersionHash = fmt.Sprintf("plain:%x", fmt.Sprint(items))
		fallthrough
	case byUIDs:
		report.UIDHash = fmt.Sprintf("plain:%x", fmt.Sprint(a.sides[side].uids()))
	}

	s.evidence = a
	answer := s.Do(s.t, http.MethodPost, "/reconcile/report", report)
	if answer.Status == http.StatusConflict { // a later run has begun
		return
	}
	require.Equal(s.t, http.StatusOK, answer.Status, "%s", answer.Body)
	var partition protocol.Partition
	require.NoError(s.t, json.Unmarshal(answer.Body, &partition))
	for _, task := range partition.Tasks {
		if task.Kind == protocol.TaskItems && *partition.RunID == a.run {
			items := a.items(task.Side)
			s.network(func() {
				post[any](s.link, "/reconcile/tasks/"+task.ID+"/items", fields{"total": len(items), "items": items})
			})
		}
	}
}

// checkResolved reads what stands now, and holds that whatever has gone was shown gone by a comparison.
func (s *simulation) checkResolved() {
	standing := list[protocol.Discrepancy](s.link, s.path("/reconcile/discrepancies?status=unresolved"))
	for _, d := range s.standing {
		if d.SourceUID == nil || slices.ContainsFunc(standing, func(still protocol.Discrepancy) bool { return still.ID == d.ID }) {
			continue
		}
		s.seen["resolved"]++
		if s.evidence == nil || s.evidence.partition != d.PartitionID || s.evidence.shows(d) {
			s.t.Fatalf("the %s of %s in %s is resolved while its fault stands", d.Kind, *d.SourceUID, d.PartitionID)
		}
	}
	s.standing, s.evidence = standing, nil
	if s.sliced {
		s.checkDeletes()
	}
}

// checkDeletes holds that no policy deletes anything from when a round first records a fault until a round has ended.
func (s *simulation) checkDeletes() {
	for _, p := range list[protocol.Partition](s.link, s.path("/reconcile/partitions")) {
		recorded := slices.ContainsFunc(s.standing, func(d protocol.Discrepancy) bool { return d.SourceUID != nil && d.RunID == *p.RunID })
		switch {
		case p.State == protocol.StateNeedsItems && recorded:
			s.partial[p.PartitionID] = true
			s.seen["partly compared"]++
		case p.State == protocol.StateMatch || p.State == protocol.StateMismatch:
			delete(s.partial, p.PartitionID)
		}
	}
	for _, d := range s.standing {
		if len(s.partial) > 0 && d.Action == protocol.ActionDelete && d.Decision == nil {
			s.t.Fatalf("%s may be deleted while %v is partly compared", *d.SourceUID, s.partial)
		}
	}
}
