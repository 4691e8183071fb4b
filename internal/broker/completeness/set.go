package completeness

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/protocol"
)

// set is the deliveries of a day that belong together.
type set struct {
	parts        []protocol.Delivery // by key, then by id
	snapshotID   *string             // nil unless all parts share one
	closeVersion *int64              // likewise
	manifest     *protocol.Manifest
	waivers      []protocol.Waiver // of the keys that it lacks
}

// hash identifies the set's deliveries by all that their producers said of them.
func (s set) hash() string {
	digest := sha256.New()
	for _, p := range s.parts {
		_ = jsonv1.NewEncoder(digest).Encode(p.Part) // A part that has passed Validate always encodes.
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

func (s set) isWaived(key protocol.Text) bool {
	return slices.ContainsFunc(s.waivers, func(w protocol.Waiver) bool { return w.Key == string(key) })
}

// candidate picks the set to judge: the dataset's own rule, applied to the done deliveries that fit the choice.
func (d *day) candidate(choice protocol.SetChoice) set {
	var done []delivery
	for _, p := range d.deliveries {
		if p.Status == protocol.DeliveryDone && fits(choice, p.SnapshotID, p.CloseVersion) {
			done = append(done, p)
		}
	}
	keyOf := func(p delivery) protocol.Text { return p.Key }
	switch d.dataset.SetBy {
	case protocol.BySnapshot:
		done = latestSnapshots(done, func(delivery) protocol.Text { return "" })
	case protocol.ByCloseVersion:
		done = latestSnapshots(highestVersion(done), keyOf)
	case protocol.ByLatest:
		done = latestSnapshots(done, keyOf)
	}

	s := set{parts: byKey(done), closeVersion: choice.CloseVersion}
	if choice.SnapshotID != "" {
		s.snapshotID = new(string(choice.SnapshotID))
	}
	if len(done) > 0 {
		s.snapshotID = new(string(done[0].SnapshotID))
		s.closeVersion = done[0].CloseVersion
	}
	for _, p := range done {
		if p.SnapshotID != done[0].SnapshotID {
			s.snapshotID = nil
		}
		if !sameNumber(p.CloseVersion, done[0].CloseVersion) {
			s.closeVersion = nil
		}
	}
	s.manifest = d.manifestFor(s, choice)
	delivered := groupByKey(s.parts)
	s.waivers = slices.DeleteFunc(slices.Clone(d.waivers), func(w protocol.Waiver) bool { return delivered[w.Key] != nil })
	return s
}

// latestSnapshots keeps, of each group, the snapshot whose first delivery came last. A straggler of an old run
// therefore never brings that run back.
func latestSnapshots(done []delivery, groupOf func(delivery) protocol.Text) []delivery {
	slices.SortFunc(done, func(a, b delivery) int { return cmp.Compare(a.doneOrder, b.doneOrder) })
	begun := map[[2]protocol.Text]bool{}
	latest := map[protocol.Text]protocol.Text{}
	for _, p := range done {
		if run := [2]protocol.Text{groupOf(p), p.SnapshotID}; !begun[run] {
			begun[run] = true
			latest[groupOf(p)] = p.SnapshotID
		}
	}
	return slices.DeleteFunc(done, func(p delivery) bool { return latest[groupOf(p)] != p.SnapshotID })
}

// highestVersion keeps the deliveries of the highest close_version. One that has none belongs to no version.
func highestVersion(done []delivery) []delivery {
	var highest int64
	for _, p := range done {
		if p.CloseVersion != nil {
			highest = max(highest, *p.CloseVersion)
		}
	}
	return slices.DeleteFunc(done, func(p delivery) bool { return !sameNumber(p.CloseVersion, &highest) })
}

// manifestFor finds the latest manifest that speaks of the set.
func (d *day) manifestFor(s set, choice protocol.SetChoice) *protocol.Manifest {
	for i, m := range slices.Backward(d.manifests) {
		applies := s.snapshotID != nil && *s.snapshotID == string(m.SnapshotID)
		switch {
		case len(s.parts) == 0 || d.dataset.SetBy == protocol.ByLatest:
			applies = fits(choice, m.SnapshotID, m.CloseVersion)
		case d.dataset.SetBy == protocol.ByCloseVersion && m.CloseVersion != nil:
			applies = sameNumber(m.CloseVersion, s.closeVersion)
		}
		if applies {
			return &d.manifests[i]
		}
	}
	return nil
}

func fits(choice protocol.SetChoice, snapshotID protocol.Text, closeVersion *int64) bool {
	return (choice.SnapshotID == "" || choice.SnapshotID == snapshotID) &&
		(choice.CloseVersion == nil || sameNumber(choice.CloseVersion, closeVersion))
}

func sameNumber[N int32 | int64](a, b *N) bool {
	return a == b || a != nil && b != nil && *a == *b
}

func byKey(deliveries []delivery) []protocol.Delivery {
	sorted := make([]protocol.Delivery, len(deliveries))
	for i, p := range deliveries {
		sorted[i] = p.Delivery
	}
	slices.SortFunc(sorted, compareDeliveries)
	return sorted
}

func compareDeliveries(a, b protocol.Delivery) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.DeliveryID, b.DeliveryID))
}

func groupByKey(parts []protocol.Delivery) map[string][]protocol.Delivery {
	groups := make(map[string][]protocol.Delivery, len(parts))
	for _, p := range parts {
		groups[string(p.Key)] = append(groups[string(p.Key)], p)
	}
	return groups
}
