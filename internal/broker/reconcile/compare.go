package reconcile

import (
	"cmp"

	"sverka/internal/protocol"
)

// fields is a set of things that a comparison can look at. A discrepancy remembers the fields in which it showed,
// and is resolved only when later comparisons have cleared them all. These values are stored.
type fields uint8

const (
	fieldCount fields = 1 << iota
	fieldUID
	fieldVersion
	fieldBody
	fieldLists // what no hash can show: a uid that both sides repeat
	fieldRefs
	fieldReadable // both sides could read the partition
)

func (f fields) has(some fields) bool { return f&some != 0 }

// names spells the fields as a report does.
func (f fields) names() []string {
	names := []string{}
	for i, name := range [...]string{"count", "uid_hash", "version_hash", "body_hash"} {
		if f.has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// fault is a difference as one comparison found it.
type fault struct {
	kind    protocol.Kind
	uid     string // empty for a fault of the whole partition
	side    protocol.Side
	ref     protocol.ObjectKey
	copies  pair[item]
	message string
	shown   fields // where it shows now
	cleared fields // where it was looked for and does not show
}

// compareFingerprints tells which fields both reports have, and which of those differ.
func compareFingerprints(source, target *fingerprint) (compared, differing fields) {
	note := func(field fields, equal bool) {
		compared |= field
		if !equal {
			differing |= field
		}
	}
	hashes := func(field fields, a, b string) {
		if a != "" && b != "" {
			note(field, protocol.SameHash(a, b))
		}
	}
	note(fieldCount, source.Count == target.Count)
	hashes(fieldUID, source.UIDHash, target.UIDHash)
	hashes(fieldBody, source.BodyHash, target.BodyHash)
	if source.Versions && target.Versions {
		hashes(fieldVersion, source.VersionHash, target.VersionHash)
	}
	return compared, differing
}

// terms are what the two reports of a round agree on.
type terms struct {
	versions bool
	// bodyDecides is for sides that narrow or confirm. Their lists carry no versions, and their body hashes cover them.
	bodyDecides bool
}

// clearedBy widens fields that proved equal to all that they vouch for. Each hash is over uids too.
func (t terms) clearedBy(equal fields) fields {
	if equal.has(fieldVersion | fieldBody) {
		equal |= fieldUID
	}
	if equal.has(fieldBody) && t.bodyDecides {
		equal |= fieldVersion
	}
	return equal
}

// contrast is what two items of one uid show.
type contrast struct {
	equal, differing fields
	unlike           bool // their body hashes are of different schemes
}

func (t terms) contrast(source, target item) (c contrast) {
	if !source.present() || !target.present() {
		c.equal = fieldVersion | fieldBody // no two copies are left to differ
		if source.present() != target.present() {
			c.differing = fieldUID
		}
		return c
	}
	note := func(field fields, equal bool) {
		if equal {
			c.equal |= field
		} else {
			c.differing |= field
		}
	}
	if t.versions && source.version != "" && target.version != "" {
		note(fieldVersion, source.version == target.version)
	}
	if source.inScope() != target.inScope() {
		note(fieldBody, false)
	} else if source.hash != "" && target.hash != "" {
		if c.unlike = !protocol.SameScheme(source.hash, target.hash); !c.unlike {
			note(fieldBody, protocol.SameHash(source.hash, target.hash))
		}
	}
	return c
}

// sight is the fields in which a fault of this object cannot have been overlooked. Presence is always among them.
func (t terms) sight(c contrast) fields { return t.clearedBy(c.equal) | fieldUID }

// fault names a contrast that differs.
func (t terms) fault(source, target item, c contrast) fault {
	f := fault{uid: cmp.Or(source.uid, target.uid), copies: pair[item]{source, target}, shown: c.differing, cleared: t.sight(c)}
	switch {
	case !target.present():
		f.kind = protocol.KindMissing
	case !source.present():
		f.kind = protocol.KindExtra
	case c.differing.has(fieldVersion):
		f.kind, f.shown = protocol.KindVersionMismatch, fieldVersion
	default:
		f.kind = protocol.KindBodyMismatch
	}
	if source.place == placeOutside {
		f.message = "outside the source's filter"
	} else if target.place == placeOutside {
		f.message = "outside the target's filter"
	}
	return f
}

// surplus is by how much the faults of two copies make the source's count exceed the target's.
func surplus(faults []fault) int64 {
	var n int64
	for i := range faults {
		if faults[i].copies.Source.inScope() {
			n++
		}
		if faults[i].copies.Target.inScope() {
			n--
		}
	}
	return n
}

// listing is what two whole lists show.
type listing struct {
	differing  []string // uids, in order
	duplicates []fault
	surplus    int64  // the source's repeated copies, less the target's
	ofSource   int64  // how many of the source's items have a differing uid
	shared     bool   // some object is on both sides
	lacking    fields // what could not be compared for some such object
	unlike     bool
}

// compareLists walks both lists once.
func (t terms) compareLists(source, target list) (found listing) {
	for len(source)+len(target) > 0 {
		var uid string
		if len(target) == 0 || len(source) > 0 && source[0] < target[0] {
			uid = source.uid(0)
		} else {
			uid = target.uid(0)
		}
		var same pair[list]
		same.Source, source = source.cut(uid)
		same.Target, target = target.cut(uid)
		found.noteDuplicates(same)

		a, b := t.closest(same)
		c := t.contrast(a, b)
		if c.differing != 0 {
			found.differing = append(found.differing, uid)
			found.ofSource += int64(len(same.Source))
		}
		if a.present() && b.present() {
			found.shared = true
			found.lacking |= (fieldVersion | fieldBody) &^ (c.equal | c.differing)
			found.unlike = found.unlike || c.unlike
		}
	}
	return found
}

// faults names what the lists show of the uids that differ.
func (t terms) faults(source, target list, uids []string) []fault {
	faults := make([]fault, len(uids))
	for i, uid := range uids {
		a, b := t.closestOf(source, target, uid)
		faults[i] = t.fault(a, b, t.contrast(a, b))
	}
	return faults
}

func (found *listing) noteDuplicates(same pair[list]) {
	found.surplus += int64(max(len(same.Source), 1) - max(len(same.Target), 1))
	shown := fieldUID
	if len(same.Source) > 1 && len(same.Target) > 1 {
		shown = fieldLists
	}
	for _, side := range bothSides {
		if copies := *same.of(side); len(copies) > 1 {
			f := fault{kind: protocol.KindDuplicate, uid: copies.uid(0), side: side, shown: shown, cleared: fieldUID | fieldLists}
			*f.copies.of(side) = copies.item(0)
			found.duplicates = append(found.duplicates, f)
		}
	}
}

// closestOf is closest for a uid of two whole lists.
func (t terms) closestOf(source, target list, uid string) (item, item) {
	return t.closest(pair[list]{source.copies(uid), target.copies(uid)})
}

// closest picks the items to compare for one uid. Among duplicates it prefers a copy that the other side
// agrees with, so that a stray second copy is one fault and not two.
func (t terms) closest(same pair[list]) (source, target item) {
	if len(same.Source) > 0 {
		source = same.Source.item(0)
	}
	if len(same.Target) > 0 {
		target = same.Target.item(0)
	}
	for i := 1; i < len(same.Target); i++ {
		if other := same.Target.item(i); t.contrast(source, other).differing == 0 {
			return source, other
		}
	}
	for i := 1; i < len(same.Source); i++ {
		if other := same.Source.item(i); t.contrast(other, target).differing == 0 {
			return other, target
		}
	}
	return source, target
}
