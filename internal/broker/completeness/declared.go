package completeness

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"sverka/internal/protocol"
)

// manifestProblems checks a set against what its supplier declared.
func manifestProblems(s set) []protocol.DayProblem {
	var problems []protocol.DayProblem
	unlisted := groupByKey(s.parts)
	for _, declared := range s.manifest.Parts {
		if s.isWaived(declared.Key) {
			continue
		}
		problems = append(problems, partProblems(declared, unlisted[string(declared.Key)])...)
		delete(unlisted, string(declared.Key))
	}
	for key := range unlisted {
		problems = append(problems, newProblem(protocol.Text(key), protocol.CheckNotInManifest, "it was delivered, but the manifest does not list it"))
	}
	for _, total := range checkTotals(s) {
		if total.Differs {
			problems = append(problems, newProblem("", protocol.CheckTotal, "%s: the manifest declares %s, and the parts give %s",
				total.Name, total.Declared, cmp.Or(total.Delivered, protocol.Messagef("no such total"))))
		}
	}
	return problems
}

func partProblems(declared protocol.ManifestPart, parts []protocol.Delivery) []protocol.DayProblem {
	if len(parts) == 0 {
		return []protocol.DayProblem{newProblem(declared.Key, protocol.CheckNotDelivered, "the manifest lists it, but it was not delivered")}
	}
	var problems []protocol.DayProblem
	for _, p := range parts {
		if declared.Count != nil && *declared.Count != *p.Count && !p.HasProblem(protocol.CheckUnreadable) {
			problems = append(problems, newProblem(p.Key, protocol.CheckCount,
				"the manifest declares a count of %d, and the part has %d", *declared.Count, *p.Count))
		}
		if declared.Checksum != "" && !sameChecksum(declared.Checksum, p.Checksum) {
			problems = append(problems, newProblem(p.Key, protocol.CheckChecksum,
				"the manifest declares the checksum %s, and the part has %s", declared.Checksum, cmp.Or(p.Checksum, protocol.Messagef("no checksum"))))
		}
	}
	return problems
}

// checkTotals adds up each total exactly, and sets it beside the declared one.
func checkTotals(s set) []protocol.TotalCheck {
	sums := map[string]decimal.Decimal{protocol.CountTotal: decimal.Zero}
	for _, p := range s.parts {
		sums[protocol.CountTotal] = sums[protocol.CountTotal].Add(decimal.NewFromInt(*p.Count))
		for name, value := range p.Totals {
			if name != protocol.CountTotal {
				sums[name] = sums[name].Add(exact(value))
			}
		}
	}
	var declared protocol.Totals
	if s.manifest != nil {
		declared = s.manifest.Totals
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(sums)), maps.Keys(declared))
	slices.Sort(names)

	waivedRows, waivedKnown := waivedCount(s)
	var checks []protocol.TotalCheck
	for _, name := range slices.Compact(names) {
		check := protocol.TotalCheck{Name: name, Declared: string(declared[name])}
		sum, reported := sums[name]
		if reported {
			check.Delivered = sum.StringFixed(max(0, -sum.Exponent()))
		}
		switch {
		case check.Declared == "":
		case !reported && !sums[protocol.CountTotal].IsZero():
			// Rows whose total nobody reported were not checked, even against a declared zero.
			check.Differs = true
		case name == protocol.CountTotal && waivedKnown:
			check.Differs = !sum.Add(waivedRows).Equal(exact(declared[name]))
		case name == protocol.CountTotal:
			check.Differs = sum.Add(waivedRows).GreaterThan(exact(declared[name]))
			check.Unchecked = !check.Differs
		case waivedKnown && waivedRows.IsZero():
			check.Differs = !sum.Equal(exact(declared[name]))
		default:
			check.Unchecked = true
		}
		checks = append(checks, check)
	}
	return checks
}

// waivedCount adds up the rows that the manifest declares for waived keys. known says that it gives a count for each.
func waivedCount(s set) (rows decimal.Decimal, known bool) {
	known = true
	if s.manifest == nil {
		return rows, known
	}
	for _, declared := range s.manifest.Parts {
		switch {
		case !s.isWaived(declared.Key):
		case declared.Count == nil:
			known = false
		default:
			rows = rows.Add(decimal.NewFromInt(*declared.Count))
		}
	}
	return rows, known
}

func uncheckedTotals(s set) []string {
	names := []string{}
	if s.manifest == nil || len(s.waivers) == 0 {
		return names
	}
	for _, total := range checkTotals(s) {
		if total.Unchecked {
			names = append(names, total.Name)
		}
	}
	return names
}

// exact reads a total that Totals.Validate has accepted.
func exact(total protocol.Text) decimal.Decimal { return decimal.RequireFromString(string(total)) }

func sameChecksum(a, b string) bool {
	return protocol.SameHash(protocol.NormalHash(a), protocol.NormalHash(b))
}
