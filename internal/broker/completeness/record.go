package completeness

import (
	"cmp"
	"maps"
	"slices"

	"sverka/internal/protocol"
)

// record enters parts in the day, in order, and returns the deliveries that changed. A retry changes nothing, and an
// update keeps its place in the order unless it moves to another set.
func (d *day) record(parts []protocol.Part) ([]delivery, error) {
	var lastDone int64
	for _, p := range d.deliveries {
		lastDone = max(lastDone, p.doneOrder)
	}
	for _, w := range d.withdrawals { // Each may be restored to its place.
		lastDone = max(lastDone, w.doneOrder)
	}
	var changed []delivery
	for _, part := range parts {
		part = withStatus(part)
		old, known := d.deliveries[part.DeliveryID]
		if known && old.Key != part.Key {
			return nil, protocol.Conflict("delivery_id %q already belongs to the key %q", part.DeliveryID, old.Key)
		}
		if known && samePart(old.Part, part) {
			continue
		}
		next := delivery{Delivery: protocol.Delivery{Part: part, ReceivedAt: d.dataset.now}}
		if old.SnapshotID == part.SnapshotID && sameNumber(old.CloseVersion, part.CloseVersion) {
			next.doneOrder = old.doneOrder
		}
		if next.doneOrder == 0 && part.Status == protocol.DeliveryDone {
			lastDone++
			next.doneOrder = lastDone
		}
		d.deliveries[part.DeliveryID] = next
		changed = append(changed, next)
	}
	return changed, nil
}

func withStatus(part protocol.Part) protocol.Part {
	part.Status = cmp.Or(part.Status, protocol.DeliveryDone)
	return part
}

// dropManifest forgets the manifest of the set that this one declares.
func (d *day) dropManifest(manifest protocol.Manifest) {
	d.manifests = slices.DeleteFunc(d.manifests, func(m protocol.Manifest) bool {
		return m.SnapshotID == manifest.SnapshotID && sameNumber(m.CloseVersion, manifest.CloseVersion)
	})
}

// unlisted names the deliveries under the listing's prefix that it no longer has, or now has under another key.
func (d *day) unlisted(listing protocol.PartListing) []string {
	listed := make(map[protocol.Text]protocol.Text, len(listing.Parts))
	for _, part := range listing.Parts {
		listed[part.DeliveryID] = part.Key
	}
	var ids []string
	for id, p := range d.deliveries {
		if listing.Owns(id) && listed[id] != p.Key {
			ids = append(ids, string(id))
		}
	}
	return ids
}

func samePart(a, b protocol.Part) bool {
	return a.DeliveryID == b.DeliveryID && a.Key == b.Key && a.SnapshotID == b.SnapshotID && *a.Count == *b.Count &&
		a.Status == b.Status && sameNumber(a.CloseVersion, b.CloseVersion) && a.Location == b.Location &&
		sameChecksum(a.Checksum, b.Checksum) && slices.Equal(a.Problems, b.Problems) &&
		maps.EqualFunc(a.Totals, b.Totals, func(x, y protocol.Text) bool { return exact(x).Equal(exact(y)) })
}

// sameContent lets checksums decide where there are any.
func sameContent(a, b protocol.Part) bool {
	return a.Checksum != "" && sameChecksum(a.Checksum, b.Checksum) || samePart(a, b)
}

// changedKeys names the keys whose content in the set is not what was published.
func changedKeys(published *protocol.Publication, s set) []string {
	changed := []string{}
	if published == nil {
		return changed
	}
	same := func(a, b protocol.Delivery) bool { return sameContent(a.Part, b.Part) }
	before := groupByKey(published.Parts)
	for key, parts := range groupByKey(s.parts) {
		if !slices.EqualFunc(before[key], parts, same) {
			changed = append(changed, key)
		}
		delete(before, key)
	}
	changed = slices.AppendSeq(changed, maps.Keys(before))
	slices.Sort(changed)
	return changed
}
