package compare

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"sverka/internal/protocol"
)

// Fingerprint is one side's count and hashes of a whole partition. A hash that the side did not give is empty.
type Fingerprint struct {
	Count       int64
	UIDHash     string
	VersionHash string
	BodyHash    string
}

// Terms are what the two reports of a round agree on.
type Terms struct {
	// Versions says that versions travel with the data, and so can be compared.
	Versions bool
	// BodyCoversVersion is for sides that narrow or confirm. Their lists carry no versions, and their body hashes cover them.
	BodyCoversVersion bool
	// BareLists says that the lists have only uids. Each counts as differing, and so is left to a recheck.
	BareLists bool
}

// Fingerprints compares the counts, and each hash that both sides have.
func (t Terms) Fingerprints(both Pair[Fingerprint]) Result {
	var result Result
	addHashes := func(field Fields, source, target string) {
		if source != "" && target != "" {
			result.add(field, protocol.SameHash(source, target))
		}
	}
	result.add(FieldCount, both.Source.Count == both.Target.Count)
	addHashes(FieldUID, both.Source.UIDHash, both.Target.UIDHash)
	addHashes(FieldBody, both.Source.BodyHash, both.Target.BodyHash)
	if t.Versions {
		addHashes(FieldVersion, both.Source.VersionHash, both.Target.VersionHash)
	}
	return result
}

// Implied widens fields that proved equal to all that they vouch for. Each hash is over uids too.
func (t Terms) Implied(equal Fields) Fields {
	if equal.Has(FieldVersion | FieldBody) {
		equal |= FieldUID
	}
	if equal.Has(FieldBody) && t.BodyCoversVersion {
		equal |= FieldVersion
	}
	return equal
}

// PartitionMismatch is the fault of two fingerprints that differ.
func PartitionMismatch(both Pair[Fingerprint], differing, checked Fields) Fault {
	return Fault{
		Kind:      protocol.KindPartitionMismatch,
		Message:   protocol.Messagef("the reports differ in %s", strings.Join(differing.Names(), ", ")),
		Copies:    Pair[Item]{Source: both.Source.asItem(), Target: both.Target.asItem()},
		Differing: differing,
		Checked:   checked,
	}
}

// asItem stands for what a side reported, so that a decision on a whole partition can lapse.
func (f Fingerprint) asItem() Item {
	digest := xxhash.Sum64(fmt.Appendln(nil, f.Count, f.UIDHash, f.VersionHash, f.BodyHash))
	return Item{Hash: fmt.Sprintf("%x", digest)}
}
