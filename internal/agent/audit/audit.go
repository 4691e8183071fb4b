// Package audit compares the two sides through the broker, and returns what was found as a value.
//
// Each side scans its tables (scan.go, read.go) and reports a fingerprint a partition (report.go). Where the fingerprints differ,
// the broker sets tasks (tasks.go): digests of buckets, then the items of the buckets that differ (buckets.go), and then
// a second read of the rows that differ (recheck.go). What still differs becomes a discrepancy on the broker.
//
// A long audit does that for the tables that are read while it reads the others (early.go), so that a later one can go
// on from there (resume.go).
package audit

import (
	"cmp"
	"slices"

	"sverka/internal/agent/side"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
	"sverka/internal/words"
)

// Audit is what one audit found. The discrepancies themselves stay on the broker, under RunID.
// All maps are by entity.
type Audit struct {
	// Source is the source with its tables as the audit paired them.
	Source *side.Side

	RunID  string
	Subset Subset

	// OnlyOpen says that just the rows of earlier discrepancies were read.
	OnlyOpen bool

	// Kept has the tables that were not read, because the result of a broken-off audit stands for them.
	Kept map[string]TableRead

	// Sequences has those of the target that are behind their rows, if the request asked.
	Sequences map[string][]protocol.SchemaDifference

	// Totals are the link's, as the audit left them.
	Totals map[string]protocol.EntitySummary

	// Errors says why a paired table has no verdict.
	Errors map[string]string

	// ToFill has the tables that are empty on the target. Their rows were not listed as missing; a repair streams them.
	ToFill map[string]bool

	// SampleRows has, for the tables that may have rows to delete, the uid of one row of the source in each partition
	// that has any. Finding that row again shows cheaply that the partition has not been emptied since.
	SampleRows map[string]map[string]string

	// sourceSums has the sum of all the rows that the source read of each table.
	sourceSums map[string]row.Hash

	// replaced names the tables whose Totals are not this audit's. Lead returns no such Audit.
	replaced []string
}

// RunOf returns the run under which a table's discrepancies were found.
func (a *Audit) RunOf(entity string) string { return cmp.Or(a.Kept[entity].RunID, a.RunID) }

// Subset maps an entity to the ids of the partitions to audit, or to none for all of them.
// An empty Subset is every selected table.
type Subset map[string][]string

// MaxFilteredPartitions is the most partitions of one table that are worth reading by a filter. More are cheaper as one scan.
const MaxFilteredPartitions = 64

// Tables lists the subset's tables, also those that cannot be paired.
func (s Subset) Tables(tables *pairing.Pairing) []*pairing.Table {
	return slices.DeleteFunc(tables.Selected(), func(t *pairing.Table) bool { return !s.has(t) })
}

// has takes an owner and its tabular sections together, since they are repaired together.
func (s Subset) has(table *pairing.Table) bool {
	isNamed := func(t *pairing.Table) bool {
		_, named := s[t.Entity]
		return named
	}
	return len(s) == 0 || isNamed(table) || slices.ContainsFunc(table.Family(), isNamed)
}

// Tables lists the audit's tables, also those that cannot be paired.
func (a *Audit) Tables() []*pairing.Table {
	return slices.DeleteFunc(a.Subset.Tables(a.Source.Pairing), func(t *pairing.Table) bool {
		_, read := a.sourceSums[t.Entity]
		return a.OnlyOpen && !read
	})
}

// ReadWhole reports whether the audit read every row that the source has in a table.
func (a *Audit) ReadWhole(table *pairing.Table) bool {
	return table.Selected && !a.OnlyOpen && table.Source.Where == "" && a.Subset.has(table) && len(a.Subset[table.Entity]) == 0
}

// Verdict is what an audit found in one table.
type Verdict struct {
	// Error says why the table was not compared.
	Error string

	SourceRows int64
	TargetRows int64
	Open       map[protocol.Kind]int64
	Accepted   int64

	// InFlight counts rows that kept changing, or came or went between the scan and the recheck, and so were not judged.
	InFlight int64

	// Unread counts the link's open discrepancies whose rows the audit's filter left out. They are not in Open.
	Unread int64

	// Marked counts the target's rows that the source lacks, and that are marked for deletion. They are not in TargetRows.
	Marked int64
}

// Verdict judges a table under a run's policy, which may let a difference stand that the link's policy does not.
func (a *Audit) Verdict(table *pairing.Table, policy protocol.Policy) Verdict {
	totals := a.Totals[table.Entity]
	verdict := Verdict{
		Error:      a.Errors[table.Entity],
		SourceRows: totals.SourceCount,
		TargetRows: totals.TargetCount - totals.Marked,
		Marked:     totals.Marked,
		Open:       map[protocol.Kind]int64{},
		Accepted:   totals.Accepted,
		InFlight:   totals.InFlight,
		Unread:     protocol.Total(totals.Unread),
	}
	for kind, open := range totals.Open {
		read := open - totals.Unread[kind]
		switch {
		case read == 0:
		case LetsStand(policy, kind):
			verdict.Accepted += read
		default:
			verdict.Open[kind] = read
		}
	}
	if len(verdict.Open) == 0 {
		verdict.InFlight = max(verdict.InFlight, totals.Unexplained, -totals.Unexplained)
	}
	if table.Err != nil {
		verdict.Error = table.Err.Error()
	}

	// Equal is said only of what the broker has really compared.
	judged := totals.Partitions[protocol.StateMatch] + totals.Partitions[protocol.StateMismatch]
	if unjudged := protocol.Total(totals.Partitions) - judged; unjudged > 0 {
		verdict.Error = cmp.Or(verdict.Error, "the broker has no verdict on "+words.Count(unjudged, "partition")+
			": another run is on this link, or the audit outlasted the link's report_timeout_seconds")
	}
	return verdict
}

// LetsStand reports whether a run's policy lets a kind of difference stand, whatever the link's policy says.
func LetsStand(policy protocol.Policy, kind protocol.Kind) bool {
	switch kind {
	case protocol.KindExtra:
		return policy.Extra == protocol.ExtraKeep
	case protocol.KindBodyMismatch, protocol.KindVersionMismatch:
		return policy.Conflict == protocol.TargetWins
	default:
		return false
	}
}
