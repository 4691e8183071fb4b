package daycheck

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sverka/internal/protocol"
)

const (
	// idPrefix marks the deliveries that are this command's to withdraw.
	idPrefix = "file:"
	// plainSnapshot names the set when neither the pattern nor a manifest does.
	plainSnapshot = "files"
)

// reader turns files into parts. While waiting for a day, it reads each file only once unless that file changes.
type reader struct {
	rules      *rules
	bySnapshot bool

	known map[string]*contents // by location
	// compared are the files that were last compared with each other, and faults is what that found.
	compared []*contents
	faults   map[*contents]findings
}

// read inspects the files, several at a time.
func (r *reader) read(ctx context.Context, files []file) ([]*contents, error) {
	found := make([]*contents, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		found[i] = r.known[f.location]
		if found[i] == nil || found[i].moving || !unchanged(found[i].info, f.info) {
			group.Go(func() error {
				found[i] = r.rules.inspect(ctx, f)
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.known = make(map[string]*contents, len(found))
	for _, c := range found {
		r.known[c.location] = c
	}
	return found, nil
}

// compare looks for business keys that the files repeat, and for headers that differ. A withdrawn file faults no other.
func (r *reader) compare(found []*contents, withdrawals []protocol.Withdrawal) {
	counted := slices.DeleteFunc(slices.Clone(found), func(c *contents) bool { return withdrawalOf(c, withdrawals) != nil })
	if slices.Equal(counted, r.compared) {
		return
	}
	r.compared = counted
	r.faults = map[*contents]findings{}
	for _, set := range sets(counted, r.bySnapshot) {
		faults := r.rules.repeats(set)
		r.rules.checkHeaders(set, faults)
		for i, c := range set {
			r.faults[c] = faults[i]
		}
	}
}

func withdrawalOf(c *contents, withdrawals []protocol.Withdrawal) *protocol.Withdrawal {
	for i, w := range withdrawals {
		if w.Delivery.Checksum == c.checksum && string(w.Delivery.Key) == c.key && w.Delivery.DeliveryID == deliveryID(c.location) {
			return &withdrawals[i]
		}
	}
	return nil
}

func deliveryID(location string) protocol.Text {
	sum := sha256.Sum256([]byte(location))
	return protocol.Text(fmt.Sprintf("%s%x", idPrefix, sum[:16]))
}

func isFileDelivery(id protocol.Text) bool { return strings.HasPrefix(string(id), idPrefix) }

// storedManifest returns the day's latest manifest, passing over those of other producers' snapshots.
func storedManifest(detail protocol.DayDetail) *protocol.Manifest {
	hasFiles := map[protocol.Text]bool{} // by snapshot
	for _, d := range detail.Deliveries {
		hasFiles[d.SnapshotID] = hasFiles[d.SnapshotID] || isFileDelivery(d.DeliveryID)
	}
	for i, manifest := range slices.Backward(detail.Manifests) {
		if own, delivered := hasFiles[manifest.SnapshotID]; own || !delivered {
			return &detail.Manifests[i]
		}
	}
	return nil
}

// listing is what the broker is told: a delivery for each file, and the set to judge. Without a manifest, files stay
// in the snapshot that a stored one declares, so that leaving out a flag never escapes it.
func (r *reader) listing(found []*contents, manifest, stored *protocol.Manifest, pathsNameSnapshots bool) protocol.PartListing {
	declared := cmp.Or(manifest, stored, &protocol.Manifest{SnapshotID: plainSnapshot})
	listing := protocol.PartListing{Prefix: idPrefix, Parts: make([]protocol.Part, len(found)), Manifest: manifest}
	switch {
	case !r.bySnapshot:
		listing.Judge.CloseVersion = declared.CloseVersion
	case manifest != nil || !pathsNameSnapshots:
		listing.Judge.SnapshotID = declared.SnapshotID
	}
	for i, c := range found {
		part := protocol.Part{
			DeliveryID: deliveryID(c.location), Location: c.location,
			Key: protocol.Text(c.key), SnapshotID: cmp.Or(protocol.Text(c.snapshot), declared.SnapshotID),
			Count: &c.count, Checksum: c.checksum, Totals: c.totals,
			Problems: slices.Concat(c.faults, r.faults[c]).problems(c.location, c.layout.Unit),
		}
		if part.SnapshotID == declared.SnapshotID {
			part.CloseVersion = declared.CloseVersion
		}
		if c.moving {
			part.Status = protocol.DeliveryWriting
		}
		listing.Parts[i] = part
	}
	return listing
}
