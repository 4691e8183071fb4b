package daycheck

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"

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

	known   map[string]*contents // by location
	repeats map[*contents]findings
}

// read inspects the files, several at a time, and looks for business keys that they repeat.
func (r *reader) read(ctx context.Context, files []file) ([]*contents, error) {
	found := make([]*contents, len(files))
	changed := len(files) != len(r.known)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		if found[i] = r.known[f.location]; found[i] == nil || found[i].moving || !unchanged(found[i].info, f.info) {
			changed = true
			group.Go(func() error {
				found[i] = r.rules.inspect(ctx, f)
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil || !changed {
		return found, err
	}
	r.known, r.repeats = map[string]*contents{}, map[*contents]findings{}
	for _, set := range sets(found, r.bySnapshot) {
		for i, faults := range r.rules.repeats(set) {
			r.known[set[i].location], r.repeats[set[i]] = set[i], faults
		}
	}
	return found, nil
}

// listing is what the broker is told: a delivery for each file, and the set to judge.
func (r *reader) listing(found []*contents, manifest *protocol.Manifest, pathsNameSnapshots bool) protocol.PartListing {
	declared := cmp.Or(manifest, &protocol.Manifest{SnapshotID: plainSnapshot})
	listing := protocol.PartListing{Prefix: idPrefix, Parts: make([]protocol.Part, len(found)), Manifest: manifest}
	switch {
	case !r.bySnapshot:
		listing.Judge.CloseVersion = declared.CloseVersion
	case manifest != nil || !pathsNameSnapshots:
		listing.Judge.SnapshotID = declared.SnapshotID
	}
	for i, c := range found {
		id := sha256.Sum256([]byte(c.location))
		part := protocol.Part{
			DeliveryID: protocol.Text(fmt.Sprintf("%s%x", idPrefix, id[:16])), Location: c.location,
			Key: protocol.Text(c.key), SnapshotID: cmp.Or(protocol.Text(c.snapshot), declared.SnapshotID),
			Count: &c.count, Checksum: c.checksum, Totals: c.totals,
			Problems: slices.Concat(c.faults, r.repeats[c]).problems(c.location, c.layout.Unit),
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
