package round

import (
	"slices"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// A round goes through a partition's objects in slices: ranges of uids, in order, each with a bounded number of items and of
// stored discrepancies. Most partitions are one slice. Where the sides confirm, the differing uids of a slice are rechecked,
// and the slices pause while many rechecks are out. So no call holds more than a slice in memory.

const (
	// DefaultSliceItems gives a slice of rows that all differ about one recheck task.
	DefaultSliceItems = 2 * protocol.MaxRecheckUIDs
	// blocksPerSlice keeps blocks small beside a slice, since what a block has past the slice's end is stored again.
	blocksPerSlice = 500
	// slicesAhead bounds the uids that wait for a recheck, in SliceItems. It keeps both sides and the broker busy at once.
	slicesAhead = 5
)

func blockItems(sliceItems int) int { return max(1, sliceItems/blocksPerSlice) }

// SliceBlocks returns how many blocks of the two lists make a slice of about so many items.
func SliceBlocks(sliceItems int) int { return sliceItems / blockItems(sliceItems) }

// Slices is how far a round has got through the partition's objects.
type Slices struct {
	Remaining bool   `json:"remaining,omitzero"`
	Next      string `json:"next,omitempty"`  // the least uid of the next slice
	Paused    bool   `json:"paused,omitzero"` // until some recheck is answered
	// Several says that the objects are judged in more than one step.
	Several bool `json:"several,omitzero"`

	// Equal says that the reports were equal and there are no lists: the slices only go through the stored discrepancies.
	Equal bool  `json:"equal,omitzero"`
	Items int64 `json:"items,omitzero"` // of both lists
	Bare  bool  `json:"bare,omitzero"`  // the lists have only uids

	// What the slices so far have shown.
	Summary     compare.ListSummary `json:"summary,omitzero"`
	Duplicates  compare.Fields      `json:"duplicates,omitzero"`   // the fields that they check for a duplicate
	SourceFound bool                `json:"source_found,omitzero"` // a recheck found some object in the source's scope
}

// beginSlicesOfLists begins to compare two whole lists.
func (m *move) beginSlicesOfLists() {
	lengths := m.counts() // of lists that came with their reports
	var narrowed, bare bool
	for _, task := range m.exchange.Tasks {
		lengths.Set(task.Side, task.Total)
		narrowed = task.Question != 0
		bare = task.Bare
		m.drop(task.Question)
	}
	m.exchange.Tasks = nil
	m.exchange.EmptySource = m.exchange.EmptySource || lengths.Source == 0 && !narrowed
	m.exchange.Slices = Slices{Remaining: true, Items: lengths.Source + lengths.Target, Bare: bare}
	m.outcome.Unexplained = m.counts().Source - m.counts().Target
}

func (m *move) compareSlice() {
	progress := &m.exchange.Slices
	slice := m.in.Slice
	finding := m.newFinding()
	var inDoubt []string
	if progress.Equal {
		finding.Objects = m.checkedByEqualReports()
	} else {
		inDoubt = m.compareLists(finding)
	}
	finding.Objects.Range = slice
	progress.Duplicates = finding.Objects.Duplicates

	unmet := unmetUIDs(m.in.Earlier, finding.Faults)
	if len(unmet) > 0 && m.confirms() {
		inDoubt = slices.Concat(inDoubt, unmet)
		slices.Sort(inDoubt)
		inDoubt = slices.Compact(inDoubt)
	}
	if len(inDoubt) > 0 {
		m.askRechecks(inDoubt, slice, len(unmet) > 0)
		leaveToRecheck(finding.Objects, inDoubt)
	}

	if slice.IsLast() {
		progress.Remaining = false
		m.judgePartition(finding)
	} else {
		progress.Next = slice.Next().First
		progress.Several = true
	}
	m.goOnOrFinish(finding)
}

func (m *move) checkedByEqualReports() *compare.ObjectsChecked {
	terms := m.terms()
	checked := terms.Implied(terms.Fingerprints(m.fingerprints()).Equal)
	return &compare.ObjectsChecked{Copies: func(string) compare.Fields { return checked }, Duplicates: checked}
}

// compareLists fills in what the slice's items show. It returns the differing uids if they are still to be confirmed.
func (m *move) compareLists(finding *compare.Finding) (inDoubt []string) {
	terms := m.terms()
	lists := compare.Pair[compare.List]{Source: m.takeSlice(protocol.Source), Target: m.takeSlice(protocol.Target)}
	found := terms.Lists(lists)
	m.exchange.Slices.Summary = m.exchange.Slices.Summary.Plus(found.Summary)
	m.outcome.Unexplained -= found.Summary.Surplus

	equal := terms.Fingerprints(m.fingerprints()).Equal
	finding.Faults = found.Duplicates
	finding.Objects = &compare.ObjectsChecked{
		Copies:     func(uid string) compare.Fields { return equal | terms.Checked(lists, uid) },
		Duplicates: compare.FieldUID | compare.FieldLists,
	}
	if m.confirms() {
		return found.Differing
	}
	faults := terms.Faults(lists, found.Differing)
	finding.Faults = append(finding.Faults, faults...)
	m.outcome.Unexplained -= compare.Surplus(faults)
	return nil
}

// takeSlice returns a side's items in the slice, and stores again those of its blocks' items that lie past it.
func (m *move) takeSlice(side protocol.Side) compare.List {
	step := m.exchange.Reports.Get(side).List
	within, past := compare.Unpack(m.in.Parts.Read(step)...).Split(m.in.Slice)
	m.storeBlocks(step, past.Blocks(blockItems(m.in.SliceItems)))
	return within
}

// unmetUIDs returns the uids of the earlier faults that are not among the found ones.
// Only a recheck tells whether such a fault is gone or the filters hide it.
func unmetUIDs(earlier []compare.FaultKey, found []compare.Fault) []string {
	if len(earlier) == 0 {
		return nil
	}
	met := make(map[compare.FaultKey]bool, len(found))
	for i := range found {
		met[found[i].Key()] = true
	}
	var uids []string
	for _, key := range earlier {
		if !met[key] {
			uids = append(uids, key.UID)
		}
	}
	return uids
}

// leaveToRecheck has nothing count as checked of the uids in doubt.
func leaveToRecheck(checked *compare.ObjectsChecked, inDoubt []string) {
	listed := checked.Copies
	checked.RecheckPending = true
	checked.Copies = func(uid string) compare.Fields {
		if _, found := slices.BinarySearch(inDoubt, uid); found {
			return 0
		}
		return listed(uid)
	}
}

// judgePartition says, after the last slice, what the slices mean for the partition as a whole.
func (m *move) judgePartition(finding *compare.Finding) {
	terms := m.terms()
	result := terms.Fingerprints(m.fingerprints())
	finding.Readable = result.Equal | compare.FieldReadable
	if m.exchange.Slices.Equal {
		m.exchange.Explained = terms.Implied(result.Equal)
		return
	}

	summary := m.exchange.Slices.Summary
	m.outcome.Compared |= compare.FieldUID
	if summary.AnyShared {
		m.outcome.Compared |= (compare.FieldVersion | compare.FieldBody) &^ summary.Lacking
	}
	if summary.UnlikeSchemes {
		finding.Faults = append(finding.Faults, compare.UnlikeSchemes())
	}
	listed := terms.Listed(summary, result.Differing)
	finding.Readable |= listed
	m.exchange.Explained = listed | result.Equal
	if unexplained := result.Differing &^ listed; unexplained != 0 {
		mismatch := compare.PartitionMismatch(m.fingerprints(), unexplained, m.exchange.Explained)
		mismatch.Message = protocol.Messagef("%s, which the lists lack", mismatch.Message)
		finding.Faults = append(finding.Faults, mismatch)
	}
}

// goOnOrFinish ends the round once every slice has been compared and rechecked.
// Until then the partition_mismatch stands for the uids in doubt, should the rechecks never come.
func (m *move) goOnOrFinish(finding *compare.Finding) {
	progress := &m.exchange.Slices
	if progress.Remaining || len(m.exchange.Tasks) > 0 {
		progress.Paused = m.uidsInDoubt() >= slicesAhead*m.in.SliceItems
		finding.Partial = progress.Several && len(m.exchange.Tasks) > 0
		return
	}
	allRechecked := m.confirms() && progress.Summary.AnyDiffering && progress.Summary.SourceDiffering == m.counts().Source
	if allRechecked && !progress.SourceFound {
		m.exchange.EmptySource = true
	}
	finding.EmptySource = m.exchange.EmptySource
	finding.Explained = m.exchange.Explained
	finding.Complete = true
	m.finish()
}
