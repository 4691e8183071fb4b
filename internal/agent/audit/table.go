package audit

import (
	"sync/atomic"

	"sverka/internal/agent/digest"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// tableScan is what one side read of one table.
type tableScan struct {
	pair *pairing.Table
	only map[string]bool // the ids of the partitions to audit; nil for all

	// uids names the only rows to read; nil for all.
	uids []string

	// err says why the table cannot be paired or read. Otherwise digester answers for it.
	err      error
	digester digest.Digester

	partitions map[string]*partition // by id

	// kept says that an earlier audit's result stands for it. It is neither read nor reported.
	kept bool

	// ready says that it has been read without error. Its reader then touches no other field, and a pass may (early.go).
	ready         atomic.Bool
	reportedEarly bool

	// losses counts the snapshots that a standby has ended while it was being read.
	losses int

	// stretchesAreSparse says that a scan for a recheck has met more rows that it did not want than that it did (stretch.go).
	stretchesAreSparse bool
}

func (t *tableScan) awaitsReading() bool { return !t.ready.Load() && t.err == nil }

// partition is what one side reports of one partition.
type partition struct {
	fingerprint digest.Fingerprint
	brokenRefs  []protocol.ReportError
	reported    bool

	// repeatsKey says that two of its rows have one declared key.
	repeatsKey bool
}

func newTableScan(pair *pairing.Table, only []string) *tableScan {
	table := &tableScan{pair: pair, err: pair.Err, partitions: map[string]*partition{}}
	if len(only) > 0 && len(pair.Partition) > 0 {
		table.only = map[string]bool{}
		for _, id := range only {
			table.only[id] = true
		}
	}
	return table
}

func (t *tableScan) setDigester(digester digest.Digester) {
	t.digester = digester
	for id, fingerprint := range digester.Fingerprints() {
		t.partition(id).fingerprint = fingerprint
	}
}

// mayBeFilled says that a repair may stream the table unseen. It would then choose among the rows of a repeated key.
func (t *tableScan) mayBeFilled() bool {
	return t.pair.Target.Table.Writable() && !t.pair.KeyIsDeclared
}

func (t *tableScan) covers(id string) bool { return t.only == nil || t.only[id] }

// partition returns the partition with this id, and begins an empty one if no row was found in it.
func (t *tableScan) partition(id string) *partition {
	p := t.partitions[id]
	if p == nil {
		p = &partition{}
		t.partitions[id] = p
	}
	return p
}

// addEmptyPartitions adds those that must be reported though no row was found in them: the ones that the broker knows,
// and the one that bears the table's own name, if the table is not partitioned or has no other to carry its error.
func (t *tableScan) addEmptyPartitions(known []string) {
	for _, id := range known {
		if t.covers(id) {
			t.partition(id)
		}
	}
	isOnePartition := t.pair.Err == nil && len(t.pair.Partition) == 0
	if isOnePartition || t.err != nil && len(t.partitions) == 0 {
		t.partition(t.pair.Entity)
	}
}

func (t *tableScan) count() int64 {
	var rows int64
	for _, p := range t.partitions {
		rows += p.fingerprint.Count
	}
	return rows
}

// sampleRows returns the uid of one row of each partition that has any.
func (t *tableScan) sampleRows() map[string]string {
	uids := map[string]string{}
	for id, p := range t.partitions {
		if p.fingerprint.Count > 0 {
			uids[id] = p.fingerprint.SampleUID
		}
	}
	return uids
}
