package reconcile

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/protocol"
)

// fingerprint is what a round keeps of a report.
type fingerprint struct {
	Run         string      `json:"run,omitempty"`
	At          time.Time   `json:"at"`
	Count       int64       `json:"count"`
	UIDHash     string      `json:"uid_hash,omitempty"`
	VersionHash string      `json:"version_hash,omitempty"`
	BodyHash    string      `json:"body_hash,omitempty"`
	Versions    bool        `json:"versions,omitzero"`
	Buckets     string      `json:"buckets,omitempty"`
	Confirm     bool        `json:"confirm,omitzero"`
	Live        bool        `json:"live,omitzero"`
	Filter      string      `json:"filter,omitempty"`
	Rules       []string    `json:"rules,omitzero"`
	Keyless     bool        `json:"keyless,omitzero"`
	BrokenRefs  []brokenRef `json:"broken_refs,omitempty"`
	// List is the step under which the side's list is stored, or is being received.
	List int64 `json:"list,omitzero"`
}

type brokenRef struct {
	UID string             `json:"uid"`
	Ref protocol.ObjectKey `json:"ref"`
}

// hasList says that the side need not be asked for a list.
func (f *fingerprint) hasList() bool { return f.List != 0 || f.Count == 0 }

// report is a protocol.Report after all the hashing, which is done before any lock is taken.
type report struct {
	protocol.Report
	fingerprint fingerprint
	list        []byte
	failure     string // why the side could not read the partition
	digest      uint32 // tells a repeat from a different report; never 0
}

func prepareReport(in protocol.Report) report {
	r := report{Report: in, list: packItems(in.Items)}
	var standard protocol.ListHashes
	if in.Items != nil && (in.UIDHash == "" || in.VersionHash == "" || in.BodyHash == "") {
		standard = protocol.HashList(in.Items)
	}
	r.fingerprint = fingerprint{
		Run: in.RunID, Count: *in.Count, Versions: in.VersioningEnabled, Buckets: in.Buckets, Confirm: in.Confirm, Live: in.Live,
		Filter: in.Filter, Rules: in.Rules, Keyless: in.Keyless,
		UIDHash:     protocol.NormalHash(cmp.Or(in.UIDHash, standard.UID)),
		VersionHash: protocol.NormalHash(cmp.Or(in.VersionHash, standard.Version)),
		BodyHash:    protocol.NormalHash(cmp.Or(in.BodyHash, standard.Body)),
	}
	var failures []string
	for _, e := range in.Errors {
		if e.Ref != nil {
			r.fingerprint.BrokenRefs = append(r.fingerprint.BrokenRefs, brokenRef{string(e.UID), *e.Ref})
		} else {
			failures = append(failures, e.Message)
		}
	}
	r.failure = protocol.Clip(strings.Join(failures, "; "), longestFailure)
	r.digest = uint32(xxhash.Sum64(fmt.Appendf(nil, "%#v %q %d", r.fingerprint, r.failure, sumItems(in.Items)))) | 1
	return r
}

// sumItems does not depend on the order of the items, which a retry that reads them again may change.
func sumItems(items []protocol.Item) (sum uint64) {
	for i := range items {
		sum += xxhash.Sum64(packItems(items[i : i+1]))
	}
	return sum
}

// longestFailure bounds a message that every listing of its partition will carry.
const longestFailure = 4000

// evidence stands for what a side reported, so that a decision on a whole partition can lapse.
func (f *fingerprint) evidence() item {
	return item{hash: fmt.Sprintf("%x", xxhash.Sum64(fmt.Appendln(nil, f.Count, f.UIDHash, f.VersionHash, f.BodyHash)))}
}
