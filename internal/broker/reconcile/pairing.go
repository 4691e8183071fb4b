package reconcile

import (
	"cmp"

	"sverka/internal/protocol"
)

// progress is what a report or an answer did to its partition.
type progress int

const (
	unchanged progress = iota // a repeat, or a report of a run that has failed
	noted                     // the round waits for more
	ripe                      // the round has what it needs to advance
)

// receive takes a report into the partition's round.
func (p *partition) receive(d *desk, r *report) (progress, error) {
	before, known := p.Runs.recall(r.RunID, r.Side)
	mine, other := p.Reports.of(r.Side), p.Reports.of(r.Side.Other())
	switch {
	case before == r.digest:
		return unchanged, nil
	case p.phase == protocol.StateError && *other != nil && (*other).Run == r.RunID && (r.RunID != "" || !p.since.Before(d.overdue)):
		// The failed report waited only for this one, which must not begin a round of its own.
		*other, p.dirty = nil, true
		p.Runs.remember(r.RunID, r.Side, r.digest)
		return unchanged, nil
	case known && !p.awaits(r.RunID):
		return unchanged, protocol.Conflict("run_id %q of partition %q (%s) has been compared, or a later run has begun; "+
			"report under a new run_id", r.RunID, p.name, p.entity)
	}

	if p.phase != protocol.StateWaiting {
		p.endRound(d)
	}
	p.discard(d, r.Side)
	if waiting := *other; waiting != nil && waiting.At.Before(d.overdue) {
		p.Runs.remember(waiting.Run, r.Side.Other(), 0) // so that the side may send it afresh
		p.discard(d, r.Side.Other())
	} else if waiting != nil && waiting.Run != r.RunID && waiting.Run != "" && r.RunID != "" {
		p.discard(d, r.Side.Other())
	}
	paired := *other != nil && (*other).Run == r.RunID

	p.Runs.remember(r.RunID, r.Side, r.digest)
	p.run, p.dirty = r.RunID, true
	// Only a round that begins after a request answers it.
	p.requested = p.requested && paired && r.failure == ""
	kept := r.fingerprint
	kept.At = d.now
	if r.failure != "" {
		p.endRound(d)
		p.moveTo(d, protocol.StateError)
		p.run, p.Error, p.failedSide = cmp.Or(p.run, d.madeUpRun()), r.failure, r.Side
		if !paired {
			*mine = &fingerprint{Run: r.RunID, At: d.now}
		}
		return ripe, nil
	}

	if len(r.list) > 0 {
		kept.List = d.keep(r.list)
	}
	*mine, *p.Counts.of(r.Side) = &kept, new(kept.Count)
	p.moveTo(d, protocol.StateWaiting)
	if paired {
		return ripe, nil
	}
	return noted, nil
}

// awaits says that a report of the run is waiting for its pair.
func (p *partition) awaits(run string) bool {
	source, target := p.Reports.Source, p.Reports.Target
	return p.phase == protocol.StateWaiting && (source != nil && source.Run == run || target != nil && target.Run == run)
}

func (p *partition) discard(d *desk, side protocol.Side) {
	if report := p.Reports.of(side); *report != nil {
		d.drop((*report).List)
		*report = nil
	}
}

// failure is what a report that cannot be trusted comes to: one report_error, with nothing else opened or resolved.
func (p *partition) failure() fault {
	f := fault{kind: protocol.KindReportError, side: p.failedSide, message: p.Error, shown: fieldReadable}
	f.copies.Source.version = p.Error // so that accepting one failure does not accept the next
	return f
}
