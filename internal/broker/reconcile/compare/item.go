package compare

import (
	"cmp"
	"strings"

	"sverka/internal/protocol"
)

// Item is what one side says of one object. The zero value is an object that the side lacks.
type Item struct {
	UID     string
	Version string
	Hash    string
	Stamp   string
	Label   string
	Place   string
	Verdict protocol.ItemVerdict
	Columns protocol.ColumnSet
}

// Where a rechecked object lies, when it is not simply in the partition. These values are stored.
const (
	PlaceElsewhere = "y" // another partition answers for it
	PlaceOutside   = "o" // the side's filter leaves it out
	PlaceForeign   = "f" // likewise, and it may be another's object with the same uid
	PlaceMarked    = "m" // it is marked for deletion
)

// The messages of a fault whose object one side's filter leaves out. They are stored.
const (
	OutsideSource = "outside the source's filter"
	OutsideTarget = "outside the target's filter"
)

// The marks of a verdict, which follow the place in a packed item. They are stored.
const (
	markEqual   = "="
	markDiffers = "!"
)

func markOf(verdict protocol.ItemVerdict) string {
	switch verdict {
	case protocol.ItemEqual:
		return markEqual
	case protocol.ItemDiffers:
		return markDiffers
	}
	return ""
}

// placeBytes is the most that appendPlace writes before the columns.
const placeBytes = 3

// appendPlace appends the place, the verdict's mark and, after a comma, the columns.
func appendPlace(packed []byte, item *protocol.Item) []byte {
	packed = append(packed, placeOf(item)...)
	packed = append(packed, markOf(item.Verdict)...)
	if item.Columns == "" {
		return packed
	}
	return append(append(packed, ','), item.Columns...)
}

// cutMark takes a packed place and verdict apart.
func cutMark(packed string) (place string, verdict protocol.ItemVerdict) {
	if place, found := strings.CutSuffix(packed, markEqual); found {
		return place, protocol.ItemEqual
	}
	if place, found := strings.CutSuffix(packed, markDiffers); found {
		return place, protocol.ItemDiffers
	}
	return packed, ""
}

func placeOf(item *protocol.Item) string {
	switch {
	case item.Foreign:
		return PlaceForeign
	case item.Outside:
		return PlaceOutside
	case item.Elsewhere:
		return PlaceElsewhere
	case item.Marked:
		return PlaceMarked
	}
	return ""
}

// Present says that the side has the object.
func (i Item) Present() bool { return i.UID != "" }

// InScope says that the side has the object, and that its filter admits it.
func (i Item) InScope() bool {
	return i.Present() && i.Place != PlaceOutside && i.Place != PlaceForeign
}

// Items compares the two sides' items of one uid.
func (t Terms) Items(source, target Item) Result {
	var result Result
	if !source.Present() || !target.Present() {
		result.Equal = FieldVersion | FieldBody // no two copies are left to differ
		if source.Present() != target.Present() {
			result.Differing = FieldUID
		}
		return result
	}
	if t.Versions && source.Version != "" && target.Version != "" {
		result.add(FieldVersion, source.Version == target.Version || target.Verdict == protocol.ItemEqual)
	}
	switch {
	case source.InScope() != target.InScope():
		result.add(FieldBody, false)
	case source.Hash == "" || target.Hash == "":
	case target.Verdict != "" || protocol.SameScheme(source.Hash, target.Hash):
		result.add(FieldBody, SameBody(source, target))
	default:
		result.UnlikeSchemes = true
	}
	return result
}

// SameBody reports whether two copies are equal: by the target's verdict if it gave one, and else by their hashes.
func SameBody(source, target Item) bool {
	if target.Verdict != "" {
		return target.Verdict == protocol.ItemEqual
	}
	return protocol.SameHash(source.Hash, target.Hash)
}

func (t Terms) differ(source, target Item) bool { return t.Items(source, target).Differing != 0 }

// checkedFields lists the fields in which two items showed no fault. Only a fault in one of them may be resolved.
// Whether each side has the object is always among them.
func (t Terms) checkedFields(result Result) Fields { return t.Implied(result.Equal) | FieldUID }

// fault names the difference of two items.
func (t Terms) fault(source, target Item, result Result) Fault {
	fault := Fault{
		UID:       cmp.Or(source.UID, target.UID),
		Copies:    Pair[Item]{Source: source, Target: target},
		Differing: result.Differing,
		Checked:   t.checkedFields(result),
	}
	switch {
	case !target.Present():
		fault.Kind = protocol.KindMissing
	case !source.Present():
		fault.Kind = protocol.KindExtra
	case result.Differing.Has(FieldVersion):
		fault.Kind = protocol.KindVersionMismatch
		fault.Differing = FieldVersion
	default:
		fault.Kind = protocol.KindBodyMismatch
	}
	if source.Place == PlaceOutside {
		fault.Message = OutsideSource
	} else if target.Place == PlaceOutside {
		fault.Message = OutsideTarget
	}
	return fault
}
