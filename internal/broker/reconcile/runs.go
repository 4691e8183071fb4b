package reconcile

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/protocol"
)

// runs is a partition's memory of its latest named runs, oldest first. Each entry is a hash of the run_id,
// then the digest of each side's report of it.
type runs []byte

const (
	runEntryBytes  = 16
	rememberedRuns = 100
)

// report is where the digest of a side's report of the run lies, or nil if the run is unknown. Zero is no report.
func (r runs) report(run string, side protocol.Side) []byte {
	key := xxhash.Sum64String(run)
	for at := 0; at < len(r); at += runEntryBytes {
		if binary.BigEndian.Uint64(r[at:]) != key {
			continue
		}
		if side == protocol.Source {
			return r[at+8 : at+12]
		}
		return r[at+12 : at+16]
	}
	return nil
}

// recall says whether the run has begun, and gives the digest of the side's report of it.
func (r runs) recall(run string, side protocol.Side) (digest uint32, known bool) {
	if stored := r.report(run, side); stored != nil {
		return binary.BigEndian.Uint32(stored), true
	}
	return 0, false
}

// remember records the digest of a side's report. A report without a run is never remembered.
func (r *runs) remember(run string, side protocol.Side, digest uint32) {
	if run == "" {
		return
	}
	if r.report(run, side) == nil {
		kept := (*r)[max(0, len(*r)-(rememberedRuns-1)*runEntryBytes):]
		*r = append(binary.BigEndian.AppendUint64(kept, xxhash.Sum64String(run)), make([]byte, 8)...)
	}
	binary.BigEndian.PutUint32(r.report(run, side), digest)
}
