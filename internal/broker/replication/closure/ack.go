package closure

import (
	"slices"

	"sverka/internal/protocol"
)

// maxRefusals is how often an object may be refused for one reference. The last refusal fails it.
const maxRefusals = 3

// Acknowledge settles the batch that is out, and returns its objects that were applied. An object that was refused
// for a broken reference is queued again behind that reference, which Reopen then asks for.
// An acknowledgement that names an object outside the batch is refused, and changes nothing.
func (g *Graph) Acknowledge(ack protocol.Ack) ([]Outgoing, error) {
	failures, warnings := map[int32][]protocol.AckFailure{}, map[int32]string{}
	for f, failure := range ack.Failures {
		i, err := g.findSent("failures", f, protocol.ObjectKey{Entity: failure.Entity, UID: failure.UID})
		if err != nil {
			return nil, err
		}
		failures[i] = append(failures[i], failure)
	}
	for w, warning := range ack.Warnings {
		i, err := g.findSent("warnings", w, protocol.ObjectKey{Entity: warning.Entity, UID: warning.UID})
		if err != nil {
			return nil, err
		}
		warnings[i] = warning.Message
	}

	batch := g.ranked(sent)
	culprits := map[int32]int32{} // for each knot with a refusal: a member that has failed, else any that was refused
	for _, i := range batch {
		if len(failures[i]) == 0 {
			continue
		}
		g.refuse(i, failures[i])
		knot := g.nodes[i].knot
		if other, ok := culprits[knot]; knot != 0 && (!ok || g.states[other] != failed) {
			culprits[knot] = i
		}
	}
	done := batch[:0]
	var outdated []int32
	for _, i := range batch {
		switch culprit, spoilt := culprits[g.nodes[i].knot]; {
		case g.states[i] == failed:
		case spoilt && g.states[culprit] == failed:
			g.block(i, culprit)
		case spoilt || g.states[i] == queued:
			g.move(i, queued)
			g.queue = nil
			if g.nodes[i].has(behindRoot | behindInsert) {
				outdated = append(outdated, i)
			}
		default:
			g.move(i, applied).explain(remark{Message: warnings[i]})
			done = append(done, i)
		}
	}
	for _, i := range outdated {
		g.giveWay(i, g.nodes[i].has(behindRoot))
	}
	return g.outgoing(done), nil
}

func (g *Graph) findSent(field string, at int, key protocol.ObjectKey) (int32, error) {
	i, ok := g.find(key)
	if !ok || g.states[i] != sent {
		return 0, protocol.Invalid("%s[%d]: %s is not in this batch", field, at, describe(key))
	}
	return i, nil
}

// refuse fails node i, or queues it again if all that it lacks is references that have not been tried too often.
func (g *Graph) refuse(i int32, failures []protocol.AckFailure) {
	before, refusals := g.nodes[i].refusals(), slices.Clone(g.nodes[i].refusals())
	to, told := queued, failures[0]
	for _, f := range failures {
		final := f.Reason != protocol.ReasonRefBroken
		if !final {
			next := refusal{Ref: g.intern(*f.Ref), Times: 1}
			isRef := func(r refusal) bool { return r.Ref == next.Ref }
			if at := slices.IndexFunc(before, isRef); at >= 0 {
				next.Times += before[at].Times // counted from before, so that naming a reference twice is one refusal
			}
			refusals = append(slices.DeleteFunc(refusals, isRef), next)
			final = next.Times >= maxRefusals
		}
		if final && to != failed {
			to, told = failed, f
		}
	}
	if told.Reason == protocol.ReasonRefBroken && told.Message == "" {
		told.Message = protocol.Messagef("the target lacks %s", describe(*told.Ref))
	}
	g.move(i, to).remark = &remark{Reason: told.Reason, Message: told.Message, Needs: told.Needs, Refusals: refusals}
}

// Reopen asks for the references that failures, just acknowledged, name as broken, unless they are yet to go out
// anyway. It reports whether any object is to go out again, in which case the graph must be closed and sealed anew.
func (g *Graph) Reopen(failures []protocol.AckFailure) (again bool) {
	for _, f := range failures {
		i, _ := g.find(protocol.ObjectKey{Entity: f.Entity, UID: f.UID})
		if g.states[i] != queued {
			continue
		}
		again = true
		ref, _ := g.find(*f.Ref)
		if g.states[ref] == queued || g.states[ref] == missing {
			continue
		}
		// Whatever copy the packet holds is older than the target's word, so the source is asked afresh.
		n := g.move(ref, missing)
		g.setFlags(n, spent)
		n.depth, n.parent, n.rank, n.knot = g.nodes[i].depth+1, i, 0, 0
		n.group, n.deleted, n.refs = "", false, nil
		g.posted = append(g.posted, ref)
		n.explain(remark{})
	}
	return again
}

// Overtake takes word that another packet's objects were applied, so that no older copy follows them
// and none of them is still asked for. It reports whether anything changed.
func (g *Graph) Overtake(done []Outgoing) (changed bool) {
	for _, newer := range done {
		i, ok := g.find(newer.Key)
		if !ok {
			continue
		}
		n := &g.nodes[i]
		switch older := n.Stamp != 0 && n.Stamp < newer.Stamp; {
		case g.states[i] == missing && newer.Mode != protocol.ModeDelete:
			g.confirm(i)
		case g.states[i] == unreached && older:
			g.edit(i).flags |= spent
		case g.states[i] == queued && older:
			g.giveWay(i, newer.Root)
		// A batch that is out cannot change, but what it has refused need not go out again.
		case g.states[i] == sent && older && newer.Root:
			g.edit(i).flags |= behindRoot
		case g.states[i] == sent && older:
			g.edit(i).flags |= behindInsert
		default:
			continue
		}
		changed = true
	}
	return changed
}

// giveWay ends a queued copy, since a newer one has been applied, as a root or as a dependency.
func (g *Graph) giveWay(i int32, toRoot bool) {
	if n := &g.nodes[i]; toRoot || !n.has(isRoot) || n.deleted {
		g.move(i, superseded).explain(remark{Message: protocol.Messagef("a newer copy has been applied")})
		return
	}
	g.move(i, failed).explain(remark{
		Reason:  protocol.ReasonOvertaken,
		Message: protocol.Messagef("a newer copy went out as an insert, which may have changed nothing; send the object again"),
	})
}
