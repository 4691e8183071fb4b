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
	failures := map[int32][]protocol.AckFailure{}
	warnings := map[int32]string{}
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
	for _, i := range batch {
		if len(failures[i]) > 0 {
			g.refuse(i, failures[i])
		}
	}
	return g.outgoing(g.settle(batch, warnings)), nil
}

// settle ends a batch whose refusals are on record, and returns the nodes that were applied. The target applies a unit
// whole or not at all, so a member that has failed blocks the others, and one that is to be retried takes them along.
func (g *Graph) settle(batch []int32, warnings map[int32]string) []int32 {
	refusedMembers := g.refusedMembers(batch)
	done := make([]int32, 0, len(batch))
	var outdated []int32
	for _, i := range batch {
		member, unitRefused := refusedMembers[g.nodes[i].unit]
		switch {
		case g.states[i] == failed:
			// refuse has said why.
		case unitRefused && g.states[member] == failed:
			g.block(i, member)
		case unitRefused || g.states[i] == queued:
			g.move(i, queued)
			g.queue = nil
			if g.nodes[i].has(outdatedByRoot | outdatedByInsert) {
				outdated = append(outdated, i)
			}
		default:
			g.move(i, applied).setRemark(remark{Message: warnings[i]})
			done = append(done, i)
		}
	}
	for _, i := range outdated {
		g.yieldToNewer(i, g.nodes[i].has(outdatedByRoot))
	}
	return done
}

// refusedMembers returns a refused member of each unit that has one. A member that has failed comes before one that is to be retried.
func (g *Graph) refusedMembers(batch []int32) map[int32]int32 {
	members := map[int32]int32{}
	for _, i := range batch {
		unit := g.nodes[i].unit
		if unit == 0 || g.states[i] == sent {
			continue
		}
		earlier, found := members[unit]
		if !found || g.states[earlier] != failed {
			members[unit] = i
		}
	}
	return members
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
	before := g.nodes[i].refusals()
	refusals := slices.Clone(g.nodes[i].refusals())
	to := queued
	reported := failures[0]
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
			to = failed
			reported = f
		}
	}
	if reported.Reason == protocol.ReasonRefBroken && reported.Message == "" {
		reported.Message = protocol.Messagef("the target lacks %s", describe(*reported.Ref))
	}
	g.move(i, to).remark = &remark{Reason: reported.Reason, Message: reported.Message, Needs: reported.Needs, Refusals: refusals}
}

// Reopen asks for the references that failures, just acknowledged, name as broken, unless they are yet to go out
// anyway. It reports whether any object is to go out again, in which case the graph must be expanded and sealed anew.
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
		// Whatever copy the packet holds is older than the target's refusal, so the source is asked afresh.
		n := g.move(ref, missing)
		g.setFlags(n, stale)
		n.depth = g.nodes[i].depth + 1
		n.parent = i
		n.rank = 0
		n.unit = 0
		n.group = ""
		n.deleted = false
		n.refs = nil
		g.posted = append(g.posted, ref)
		n.setRemark(remark{})
	}
	return again
}

// Supersede records that another packet's objects were applied, so that no older copy follows them
// and none of them is still asked for. It reports whether anything changed.
func (g *Graph) Supersede(done []Outgoing) (changed bool) {
	for _, newer := range done {
		i, ok := g.find(newer.Key)
		if !ok {
			continue
		}
		n := &g.nodes[i]
		older := n.CallNumber != 0 && n.CallNumber < newer.CallNumber
		switch {
		case g.states[i] == missing && newer.Mode != protocol.ModeDelete:
			g.confirm(i)
		case g.states[i] == unreached && older:
			g.edit(i).flags |= stale
		case g.states[i] == queued && older:
			g.yieldToNewer(i, newer.Root)
		// A batch that is out cannot change, but what it has refused need not go out again.
		case g.states[i] == sent && older && newer.Root:
			g.edit(i).flags |= outdatedByRoot
		case g.states[i] == sent && older:
			g.edit(i).flags |= outdatedByInsert
		default:
			continue
		}
		changed = true
	}
	return changed
}

// yieldToNewer ends a queued copy, since a newer one has been applied. A dependency is only ever inserted,
// so it cannot stand in for a root's update: that root fails, and the source must send it again.
func (g *Graph) yieldToNewer(i int32, byRoot bool) {
	n := &g.nodes[i]
	if byRoot || !n.has(isRoot) || n.deleted {
		g.move(i, superseded).setRemark(remark{Message: protocol.Messagef("a newer copy has been applied")})
		return
	}
	g.move(i, failed).setRemark(remark{
		Reason:  protocol.ReasonOvertaken,
		Message: protocol.Messagef("a newer copy went out as an insert, which may have changed nothing; send the object again"),
	})
}
