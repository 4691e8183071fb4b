package protocol

import (
	"cmp"
	"maps"
	"slices"
)

// PlannedRepair describes a repair that is about to be made on a link.
type PlannedRepair struct {
	Target Endpoint `json:"target,omitzero" doc:"Without an address, the one that the link last had."`
	Policy Policy   `json:"policy,omitzero" doc:"What stands in for the link's own policies."`
}

// Validate checks both parts.
func (r PlannedRepair) Validate() error { return cmp.Or(r.Target.Validate(), r.Policy.Validate()) }

// StricterLinks answers a PlannedRepair.
type StricterLinks struct {
	Links []StricterLink `json:"links"`
}

// StricterLink is another link to the same target, whose policies spare rows that a repair would write.
type StricterLink struct {
	LinkKey
	Policies []StricterPolicy `json:"policies"`
}

// StricterPolicy is one such policy.
type StricterPolicy struct {
	Entity  string `json:"entity,omitempty" doc:"Absent for a policy of the whole link."`
	Setting string `json:"setting" example:"extra: keep"`
}

// StricterThan lists the policies of s that spare rows which a run on a link with the other settings would write.
// Every link begins with "extra: manual", so that is not held against a run which says what to do with extras.
func (s Settings) StricterThan(other Settings, run Policy) []StricterPolicy {
	if run.Extra != "" && s.Extra == ExtraManual {
		s.Extra = ""
	}
	var stricter []StricterPolicy
	ofLink := s.PolicyFor("").StricterThan(other.PolicyUnder(run, ""))
	for _, setting := range ofLink {
		stricter = append(stricter, StricterPolicy{Setting: setting})
	}
	entities := slices.AppendSeq(slices.Collect(maps.Keys(s.Entities)), maps.Keys(other.Entities))
	slices.Sort(entities)
	for _, entity := range slices.Compact(entities) {
		for _, setting := range s.PolicyFor(entity).StricterThan(other.PolicyUnder(run, entity)) {
			if !slices.Contains(ofLink, setting) {
				stricter = append(stricter, StricterPolicy{Entity: entity, Setting: setting})
			}
		}
	}
	return stricter
}
