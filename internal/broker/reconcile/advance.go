package reconcile

import (
	"slices"
	"strings"

	"sverka/internal/protocol"
)

// finding is what one stage of a round learned. A fault that it does not list is absent from the fields that it saw.
type finding struct {
	partition *partition
	run       string
	basis     basis
	faults    []fault

	// earlier is the stored discrepancies whose objects the filter may have left out, and rechecked is where those lie.
	earlier   []*discrepancy
	rechecked *pair[list]

	// The fields that were seen, for each sort of discrepancy.
	whole      fields                  // report_error and ref_broken
	explained  fields                  // partition_mismatch: found equal, or accounted for object by object
	duplicates fields                  // duplicate
	objects    func(uid string) fields // the rest; nil if nothing was seen of any object
}

// advance takes a ripe round to its next stage, or to its end. The parts of its steps must be on the desk.
func (p *partition) advance(d *desk, stored []*discrepancy) finding {
	f := finding{partition: p, basis: p.basis()}
	for _, old := range stored {
		if f.basis.mayLeaveOut(old) {
			f.earlier = append(f.earlier, old)
		}
	}
	switch {
	case p.phase == protocol.StateError:
		f.faults = []fault{p.failure()}
	case len(p.Asks) == 0:
		p.compareReports(d, &f)
	case p.awaitsDigests():
		p.narrow(d)
	case p.Asks[0].Kind == protocol.TaskItems:
		p.compareLists(d, &f)
	default:
		p.confirm(d, &f)
	}
	f.run = p.run
	return f
}

func (p *partition) terms() terms {
	source, target := p.Reports.Source, p.Reports.Target
	return terms{versions: source.Versions && target.Versions, bodyDecides: p.confirms() || p.narrows()}
}

func (p *partition) awaitsDigests() bool {
	return len(p.Asks) > 0 && p.Asks[0].Kind == protocol.TaskDigests
}

func (p *partition) confirms() bool { return p.Reports.Source.Confirm && p.Reports.Target.Confirm }

func (p *partition) narrows() bool {
	return p.Reports.Source.Buckets != "" && p.Reports.Source.Buckets == p.Reports.Target.Buckets
}

func (p *partition) compareReports(d *desk, f *finding) {
	source, target := p.Reports.Source, p.Reports.Target
	compared, differing := compareFingerprints(source, target)
	if p.run == "" {
		p.run = d.madeUpRun()
	}
	p.moveTo(d, protocol.StateNeedsItems)
	p.Compared, p.ComparedAt, p.InFlight, p.EmptySource = compared, new(d.now), 0, source.Count == 0
	p.Unexplained = 0
	p.RechecksAll = false
	p.Receipts = p.Receipts[max(0, len(p.Receipts)-receiptsKept):]

	f.explained = compared &^ differing
	f.whole = f.explained | fieldRefs | fieldReadable
	for _, side := range bothSides {
		report := *p.Reports.of(side)
		for _, broken := range report.BrokenRefs {
			f.faults = append(f.faults, fault{kind: protocol.KindRefBroken, uid: broken.UID, side: side, ref: broken.Ref, shown: fieldRefs})
		}
		report.BrokenRefs = nil
	}

	switch {
	case source.hasList() && target.hasList():
		p.compareLists(d, f)
	case differing == 0:
		cleared := p.terms().clearedBy(compared)
		f.explained, f.duplicates = cleared, cleared
		f.objects = func(string) fields { return cleared }
		p.recheckOrFinish(d, f, nil)
	default:
		f.faults = append(f.faults, p.mismatch(differing, f.explained))
		p.askFirst(d)
	}
}

func (p *partition) mismatch(differing, cleared fields) fault {
	return fault{
		kind: protocol.KindPartitionMismatch, shown: differing, cleared: cleared,
		message: "the reports differ in " + strings.Join(differing.names(), ", "),
		copies:  pair[item]{p.Reports.Source.evidence(), p.Reports.Target.evidence()},
	}
}

// askFirst asks for digests where that pays, else for the lists that are lacking.
func (p *partition) askFirst(d *desk) {
	source, target := p.Reports.Source, p.Reports.Target
	if p.narrows() && !source.hasList() && !target.hasList() {
		if split := guessDrift(source.Count, target.Count).split(0, 1); split > 0 {
			p.askBuckets(d, protocol.Buckets{Prefixes: make([]byte, 4), Split: split})
			return
		}
	}
	p.askLists(d, ask{})
}

func (p *partition) askLists(d *desk, a ask) {
	for _, side := range bothSides {
		if report := *p.Reports.of(side); !report.hasList() {
			a.Step, a.Kind, a.Side = d.step(), protocol.TaskItems, side
			p.Asks, report.List = append(p.Asks, a), a.Step
		}
	}
}

// askBuckets asks both sides for the digests of the buckets' children or, without a split, for the buckets' items.
func (p *partition) askBuckets(d *desk, buckets protocol.Buckets) {
	a := ask{Question: d.keep(buckets.Prefixes), Size: len(buckets.Prefixes), Bits: buckets.Bits, Split: buckets.Split}
	if buckets.Split == 0 {
		p.askLists(d, a)
		return
	}
	for _, side := range bothSides {
		a.Step, a.Kind, a.Side = d.step(), protocol.TaskDigests, side
		p.Asks = append(p.Asks, a)
	}
}

func (a ask) buckets(d *desk) protocol.Buckets {
	return protocol.Buckets{Bits: a.Bits, Split: a.Split, Prefixes: []byte(d.read(a.Question))}
}

func (p *partition) narrow(d *desk) {
	asked := p.Asks[0].buckets(d)
	next := protocol.Buckets{
		Bits:     asked.Bits + asked.Split,
		Prefixes: differingBuckets(asked, d.read(p.Asks[0].Step), d.read(p.Asks[1].Step)),
	}
	if next.Len() == 0 {
		p.finish(d) // the digests do not explain the reports, so the partition_mismatch stays open
		return
	}
	p.clearAsks(d)
	drift := guessDrift(p.Reports.Source.Count, p.Reports.Target.Count).refine(next.Bits, next.Len())
	next.Split = drift.split(next.Bits, next.Len())
	p.askBuckets(d, next)
}

// clearAsks ends a stage, whose lists and answers are of no further use.
func (p *partition) clearAsks(d *desk) {
	d.drop(p.steps()...)
	p.Asks, p.Reports.Source.List, p.Reports.Target.List = nil, 0, 0
}

func (p *partition) compareLists(d *desk, f *finding) {
	t := p.terms()
	source, target := unpackList(d.chunks(p.Reports.Source.List)), unpackList(d.chunks(p.Reports.Target.List))
	narrowed := len(p.Asks) > 0 && p.Asks[0].Question != 0
	p.EmptySource = p.EmptySource || len(source) == 0 && !narrowed
	found := t.compareLists(source, target)
	equal := p.judgeWhole(f, found)
	f.faults, f.duplicates = append(f.faults, found.duplicates...), fieldUID|fieldLists
	f.objects = func(uid string) fields {
		return equal | t.sight(t.contrast(t.closestOf(source, target, uid)))
	}
	p.Unexplained = p.Reports.Source.Count - p.Reports.Target.Count - found.surplus
	if !p.confirms() {
		faults := t.faults(source, target, found.differing)
		f.faults = append(f.faults, faults...)
		p.Unexplained -= surplus(faults)
		p.finish(d)
		return
	}
	p.RechecksAll = found.ofSource == p.Reports.Source.Count
	p.recheckOrFinish(d, f, found.differing)
}

// recheckOrFinish asks for the differing uids again, and for those of the earlier discrepancies that the round has not met.
func (p *partition) recheckOrFinish(d *desk, f *finding, differing []string) {
	uids := differing
	unmet := f.unmetUIDs(p.run)
	if len(unmet) > 0 && p.confirms() {
		uids = append(unmet, differing...)
		slices.Sort(uids)
		uids = slices.Compact(uids)
	}
	if len(uids) == 0 {
		p.finish(d)
		return
	}

	listed := f.objects
	f.objects = func(uid string) fields {
		if _, inDoubt := slices.BinarySearch(uids, uid); inDoubt {
			return 0
		}
		return listed(uid)
	}
	// The partition_mismatch stands for the uids in doubt, should the rechecks never come.
	p.Explained, f.explained = f.explained, 0
	p.Duplicates = f.duplicates
	p.clearAsks(d)
	p.askRecheck(d, uids, 0)
	for i := range p.Asks {
		p.Asks[i].Foreign = len(unmet) > 0
	}
}

// judgeWhole settles what the lists mean for the partition as a whole, and gives the fields whose hashes were equal.
func (p *partition) judgeWhole(f *finding, found listing) (equal fields) {
	compared, differing := compareFingerprints(p.Reports.Source, p.Reports.Target)
	equal = compared &^ differing
	listed := (fieldCount | fieldUID | fieldVersion | fieldBody) &^ found.lacking
	if found.shared {
		p.Compared |= listed
	}
	p.Compared |= fieldUID
	if p.terms().bodyDecides && listed.has(fieldBody) && (len(found.differing) > 0 || !differing.has(fieldVersion)) {
		listed |= fieldVersion
	}
	if found.unlike {
		f.faults = append(f.faults, unlikeSchemes())
		listed |= fieldBody
	}
	f.whole, f.explained = f.whole|listed, listed|equal
	if unexplained := differing &^ listed; unexplained != 0 {
		mismatch := p.mismatch(unexplained, f.explained)
		mismatch.message += ", which the lists lack"
		f.faults = append(f.faults, mismatch)
	}
	return equal
}

func unlikeSchemes() fault {
	return fault{
		kind: protocol.KindReportError, shown: fieldBody, cleared: fieldReadable,
		message: "the two sides' body_hash values are of different schemes, so the bodies were not compared",
	}
}

// askRecheck asks the source. Each of its answers brings on the target's task, see takeRecheck.
func (p *partition) askRecheck(d *desk, uids []string, pass int) {
	for some := range slices.Chunk(uids, protocol.MaxRecheckUIDs) {
		question := packUIDs(some)
		p.Asks = append(p.Asks, ask{
			Question: d.keep(question), Size: len(question), Step: d.step(), Kind: protocol.TaskRecheck, Side: protocol.Source, Pass: pass,
		})
	}
}

func (p *partition) confirm(d *desk, f *finding) {
	var uids []string
	answers := make([]pair[[]string], p.Asks[len(p.Asks)-1].Pass+1)
	for _, a := range p.Asks {
		chunks := answers[a.Pass].of(a.Side)
		*chunks = append(*chunks, d.chunks(a.Step)...)
		if a.Pass == 0 && a.Side == protocol.Source {
			uids = append(uids, unpackUIDs(d.read(a.Question))...)
		}
	}
	passes := make([]pair[list], len(answers))
	for i, chunks := range answers {
		passes[i] = pair[list]{unpackList(chunks.Source), unpackList(chunks.Target)}
	}
	found := p.terms().confirm(uids, passes, p.Reports.Target.Live)
	if len(found.again) > 0 {
		p.askRecheck(d, found.again, len(passes))
		return
	}
	f.faults, f.explained, p.InFlight = found.faults, p.Explained, found.inFlight
	f.rechecked = &passes[0]
	p.Unexplained -= surplus(found.faults)
	if p.RechecksAll && !anyInScope(passes[0].Source) {
		p.EmptySource = true
	}
	if found.unlike {
		f.faults = append(f.faults, unlikeSchemes())
	}
	f.objects = func(uid string) fields { return found.sight[uid] }
	p.finish(d)
}

func anyInScope(l list) bool {
	for i := range l {
		if l.item(i).inScope() {
			return true
		}
	}
	return false
}

// finish ends the round. Whether that is a match is known only when its discrepancies have been counted.
func (p *partition) finish(d *desk) {
	p.endRound(d)
	p.moveTo(d, protocol.StateMatch)
	p.ComparedAt = new(d.now)
}
