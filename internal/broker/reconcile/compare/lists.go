package compare

import "sverka/internal/protocol"

// ListResult is what two lists show.
type ListResult struct {
	Differing  []string // uids, in order
	Duplicates []Fault
	Summary    ListSummary
}

// ListSummary is what lists say of their partition as a whole. The summaries of its slices add up.
type ListSummary struct {
	AnyShared     bool   `json:"any_shared,omitzero"` // some object is on both sides
	Lacking       Fields `json:"lacking,omitzero"`    // what could not be compared for some such object
	UnlikeSchemes bool   `json:"unlike_schemes,omitzero"`
	AnyDiffering  bool   `json:"any_differing,omitzero"`
	// SourceDiffering is how many of the source's items have a uid that differs.
	SourceDiffering int64 `json:"source_differing,omitzero"`
	// Surplus is the source's repeated copies, less the target's.
	Surplus int64 `json:"surplus,omitzero"`
}

// Plus returns the summary of two slices together.
func (s ListSummary) Plus(other ListSummary) ListSummary {
	return ListSummary{
		AnyShared:       s.AnyShared || other.AnyShared,
		Lacking:         s.Lacking | other.Lacking,
		UnlikeSchemes:   s.UnlikeSchemes || other.UnlikeSchemes,
		AnyDiffering:    s.AnyDiffering || other.AnyDiffering,
		SourceDiffering: s.SourceDiffering + other.SourceDiffering,
		Surplus:         s.Surplus + other.Surplus,
	}
}

// Lists compares two lists in one walk.
func (t Terms) Lists(lists Pair[List]) ListResult {
	var found ListResult
	summary := &found.Summary
	for len(lists.Source)+len(lists.Target) > 0 {
		uid := smallestUID(lists)
		copies := Pair[List]{Source: lists.Source.leading(uid), Target: lists.Target.leading(uid)}
		lists.Source = lists.Source[len(copies.Source):]
		lists.Target = lists.Target[len(copies.Target):]

		found.Duplicates = append(found.Duplicates, duplicates(copies)...)
		summary.Surplus += int64(max(len(copies.Source), 1) - max(len(copies.Target), 1))

		source, target := t.closest(copies)
		result := t.Items(source, target)
		if t.BareLists && source.Present() && target.Present() {
			result = Result{Differing: FieldBody}
		}
		if result.Differing != 0 {
			found.Differing = append(found.Differing, uid)
			summary.AnyDiffering = true
			summary.SourceDiffering += int64(len(copies.Source))
		}
		if source.Present() && target.Present() {
			summary.AnyShared = true
			summary.Lacking |= (FieldVersion | FieldBody) &^ result.Compared()
			summary.UnlikeSchemes = summary.UnlikeSchemes || result.UnlikeSchemes
		}
	}
	return found
}

func smallestUID(lists Pair[List]) string {
	if len(lists.Target) == 0 || len(lists.Source) > 0 && lists.Source[0] < lists.Target[0] {
		return lists.Source.uid(0)
	}
	return lists.Target.uid(0)
}

// duplicates returns a fault for each side that has several copies of one uid.
func duplicates(copies Pair[List]) []Fault {
	differing := FieldUID
	if len(copies.Source) > 1 && len(copies.Target) > 1 {
		differing = FieldLists
	}
	var faults []Fault
	for _, side := range Sides {
		own := copies.Get(side)
		if len(own) <= 1 {
			continue
		}
		fault := Fault{Kind: protocol.KindDuplicate, UID: own.uid(0), Side: side, Differing: differing, Checked: FieldUID | FieldLists}
		fault.Copies.Set(side, own.item(0))
		faults = append(faults, fault)
	}
	return faults
}

// Faults names what the lists show of uids that differ.
func (t Terms) Faults(lists Pair[List], uids []string) []Fault {
	faults := make([]Fault, len(uids))
	for i, uid := range uids {
		source, target := t.closest(copiesOf(lists, uid))
		faults[i] = t.fault(source, target, t.Items(source, target))
	}
	return faults
}

// Checked returns the fields in which the lists show no fault of the object.
func (t Terms) Checked(lists Pair[List], uid string) Fields {
	return t.checkedFields(t.Items(t.closest(copiesOf(lists, uid))))
}

func copiesOf(lists Pair[List], uid string) Pair[List] {
	return Pair[List]{Source: lists.Source.from(uid).leading(uid), Target: lists.Target.from(uid).leading(uid)}
}

// closest picks the items to compare for one uid. Among duplicates it prefers a copy that the other side
// agrees with, so that a stray second copy is one fault and not two.
func (t Terms) closest(copies Pair[List]) (source, target Item) {
	source = copies.Source.first()
	target = copies.Target.first()
	for i := 1; i < len(copies.Target); i++ {
		if other := copies.Target.item(i); !t.differ(source, other) {
			return source, other
		}
	}
	for i := 1; i < len(copies.Source); i++ {
		if other := copies.Source.item(i); !t.differ(other, target) {
			return other, target
		}
	}
	return source, target
}

// Listed returns the fields that a partition's lists account for, object by object. differing is where its fingerprints differ.
func (t Terms) Listed(summary ListSummary, differing Fields) Fields {
	listed := (FieldCount | FieldUID | FieldVersion | FieldBody) &^ summary.Lacking
	if t.BodyCoversVersion && listed.Has(FieldBody) && (summary.AnyDiffering || !differing.Has(FieldVersion)) {
		listed |= FieldVersion
	}
	if summary.UnlikeSchemes {
		listed |= FieldBody // the report_error stands for it
	}
	return listed
}
