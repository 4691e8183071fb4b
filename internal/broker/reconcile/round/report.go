package round

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/protocol"
)

// Report is what a round keeps of a side's report.
type Report struct {
	Run          string      `json:"run,omitempty"`
	At           time.Time   `json:"at"`
	Count        int64       `json:"count"`
	UIDHash      string      `json:"uid_hash,omitempty"`
	VersionHash  string      `json:"version_hash,omitempty"`
	BodyHash     string      `json:"body_hash,omitempty"`
	Versions     bool        `json:"versions,omitzero"`
	Buckets      string      `json:"buckets,omitempty"`
	Confirm      bool        `json:"confirm,omitzero"`
	Live         bool        `json:"live,omitzero"`
	BareLists    bool        `json:"bare_lists,omitzero"`
	Filter       string      `json:"filter,omitempty"`
	Rules        []string    `json:"rules,omitzero"`
	Keyless      bool        `json:"keyless,omitzero"`
	KeyRules     []string    `json:"key_rules,omitempty"`
	RecheckLimit int         `json:"recheck_limit,omitzero"`
	BrokenRefs   []BrokenRef `json:"broken_refs,omitempty"`
	// List is the step under which the side's list is stored, or is being received.
	List int64 `json:"list,omitzero"`
}

// BrokenRef is a reference of an object that leads nowhere.
type BrokenRef struct {
	UID string             `json:"uid"`
	Ref protocol.ObjectKey `json:"ref"`
}

// hasList says that the side need not be asked for a list.
func (r *Report) hasList() bool { return r.List != 0 || r.Count == 0 }

func (r *Report) fingerprint() compare.Fingerprint {
	return compare.Fingerprint{Count: r.Count, UIDHash: r.UIDHash, VersionHash: r.VersionHash, BodyHash: r.BodyHash}
}

// NewReport is a report on its way in. Making it does all the hashing and sorting, before any lock is taken.
type NewReport struct {
	side      protocol.Side
	partition string
	entity    string
	report    Report
	list      []compare.Block
	failure   string // why the side could not read the partition
	digest    uint32 // tells a repeat from a different report; never 0
}

// maxFailureBytes bounds a message that every listing of its partition will carry.
const maxFailureBytes = 4000

// PrepareReport takes a valid report. sliceItems is that of Input.
func PrepareReport(in *protocol.Report, sliceItems int) *NewReport {
	var standard protocol.ListHashes
	if in.Items != nil && (in.UIDHash == "" || in.VersionHash == "" || in.BodyHash == "") {
		standard = protocol.HashList(in.Items)
	}
	report := Report{
		Run:          in.RunID,
		Count:        *in.Count,
		UIDHash:      protocol.NormalHash(cmp.Or(in.UIDHash, standard.UID)),
		VersionHash:  protocol.NormalHash(cmp.Or(in.VersionHash, standard.Version)),
		BodyHash:     protocol.NormalHash(cmp.Or(in.BodyHash, standard.Body)),
		Versions:     in.VersioningEnabled,
		Buckets:      in.Buckets,
		Confirm:      in.Confirm,
		Live:         in.Live,
		BareLists:    in.BareLists,
		Filter:       in.Filter,
		Rules:        in.Rules,
		Keyless:      in.Keyless,
		KeyRules:     in.KeyRules,
		RecheckLimit: in.RecheckLimit,
	}
	var messages []string
	for _, e := range in.Errors {
		if e.Ref != nil {
			report.BrokenRefs = append(report.BrokenRefs, BrokenRef{UID: string(e.UID), Ref: *e.Ref})
		} else {
			messages = append(messages, e.Message)
		}
	}
	failure := protocol.Clip(strings.Join(messages, "; "), maxFailureBytes)
	list := compare.Unpack(compare.Pack(in.Items))
	return &NewReport{
		side:      in.Side,
		partition: in.PartitionID,
		entity:    in.Entity,
		report:    report,
		list:      list.Blocks(blockItems(sliceItems)),
		failure:   failure,
		digest:    digestOf(&report, failure, list),
	}
}

// Failed says that the side could not read the partition.
func (r *NewReport) Failed() bool { return r.failure != "" }

// digestOf hashes all that a report says. Digests are stored, so the text that is hashed must stay as it is:
// a new field is added at the end, and only where it is set.
func digestOf(r *Report, failure string, list compare.List) uint32 {
	refs := "(nil)"
	if len(r.BrokenRefs) > 0 {
		spelled := make([]string, len(r.BrokenRefs))
		for i, broken := range r.BrokenRefs {
			spelled[i] = fmt.Sprintf("reconcile.brokenRef{UID:%q, Ref:protocol.ObjectKey{Entity:%q, UID:%q}}", broken.UID, broken.Ref.Entity, broken.Ref.UID)
		}
		refs = "{" + strings.Join(spelled, ", ") + "}"
	}
	var items uint64
	for _, item := range list {
		items += xxhash.Sum64String(item)
	}
	text := fmt.Appendf(nil, "reconcile.fingerprint{Run:%q, At:time.Date(1, time.January, 1, 0, 0, 0, 0, time.UTC), Count:%d, "+
		"UIDHash:%q, VersionHash:%q, BodyHash:%q, Versions:%t, Buckets:%q, Confirm:%t, Live:%t, BrokenRefs:[]reconcile.brokenRef%s, List:0} %q %d",
		r.Run, r.Count, r.UIDHash, r.VersionHash, r.BodyHash, r.Versions, r.Buckets, r.Confirm, r.Live, refs, failure, items)
	if r.Filter != "" || r.Rules != nil || r.Keyless {
		text = fmt.Appendf(text, " %q %#v %t", r.Filter, r.Rules, r.Keyless)
	}
	return uint32(xxhash.Sum64(text)) | 1
}
