package protocol

import (
	"cmp"
	"slices"
	"strings"
)

// ConflictPolicy says who wins when both sides hold an object and the copies differ.
type ConflictPolicy string

// The conflict policies.
const (
	SourceWins     ConflictPolicy = "source_wins"
	TargetWins     ConflictPolicy = "target_wins"
	ConflictManual ConflictPolicy = "manual"
)

// Validate accepts the known policies, and none at all.
func (p ConflictPolicy) Validate() error {
	switch p {
	case "", SourceWins, TargetWins, ConflictManual:
		return nil
	}
	return Invalid("conflict must be %s, %s or %s", SourceWins, TargetWins, ConflictManual)
}

// ExtraPolicy says what becomes of an object that only the target holds.
type ExtraPolicy string

// The policies for extras.
const (
	ExtraManual ExtraPolicy = "manual"
	ExtraKeep   ExtraPolicy = "keep"
	ExtraDelete ExtraPolicy = "delete"
)

// Validate accepts the known policies, and none at all.
func (p ExtraPolicy) Validate() error {
	switch p {
	case "", ExtraManual, ExtraKeep, ExtraDelete:
		return nil
	}
	return Invalid("extra must be %s, %s or %s", ExtraManual, ExtraKeep, ExtraDelete)
}

// MissingPolicy says what becomes of an object that only the source holds.
type MissingPolicy string

// The policies for missing objects.
const (
	MissingInsert MissingPolicy = "insert"
	MissingManual MissingPolicy = "manual"
)

// Validate accepts the known policies, and none at all.
func (p MissingPolicy) Validate() error {
	switch p {
	case "", MissingInsert, MissingManual:
		return nil
	}
	return Invalid("missing must be %s or %s", MissingInsert, MissingManual)
}

// Policy stands in for a link's settings while one packet's holds are judged. An absent field leaves its setting in force.
type Policy struct {
	Extra         ExtraPolicy    `json:"extra,omitempty" enum:"manual,keep,delete"`
	Conflict      ConflictPolicy `json:"conflict,omitempty" enum:"source_wins,target_wins,manual"`
	Missing       MissingPolicy  `json:"missing,omitempty" enum:"insert,manual"`
	MaxAutoDelete *int64         `json:"max_auto_delete,omitempty" minimum:"0"`
}

// Validate checks each field that is present.
func (p Policy) Validate() error {
	if p.MaxAutoDelete != nil && *p.MaxAutoDelete < 0 {
		return Invalid("max_auto_delete cannot be negative")
	}
	return cmp.Or(p.Extra.Validate(), p.Conflict.Validate(), p.Missing.Validate())
}

// PolicyUnder is an entity's policy when a packet's stands in. That yields to an entity's own that protects the target:
// a flag meant for a whole run should not undo what someone set for one table.
func (s Settings) PolicyUnder(packet Policy, entity string) EntityPolicy {
	policy := s.PolicyFor(entity)
	own := s.Entities[entity]
	if own.Conflict == "" || own.Conflict == SourceWins {
		policy.Conflict = cmp.Or(packet.Conflict, policy.Conflict)
	}
	if own.Extra == "" || own.Extra == ExtraDelete {
		policy.Extra = cmp.Or(packet.Extra, policy.Extra)
	}
	if own.Missing != MissingManual {
		policy.Missing = cmp.Or(packet.Missing, policy.Missing)
	}
	return policy
}

// StricterThan lists the policies, as "extra: keep", under which p spares rows that other would write.
// Both must be filled in, but for the fields that p does not speak of.
func (p EntityPolicy) StricterThan(other EntityPolicy) []string {
	var stricter []string
	if p.Conflict != "" && p.Conflict != SourceWins && other.Conflict == SourceWins {
		stricter = append(stricter, "conflict: "+string(p.Conflict))
	}
	if p.Extra != "" && p.Extra != ExtraDelete && other.Extra == ExtraDelete {
		stricter = append(stricter, "extra: "+string(p.Extra))
	}
	if p.Missing == MissingManual && other.Missing != MissingManual {
		stricter = append(stricter, "missing: "+string(p.Missing))
	}
	return stricter
}

// MeantEntities returns those of the known entities that a name which is none of them may have been meant for:
// they differ from it only in letter case, outer spaces, quotes or a schema.
func MeantEntities(name string, known []string) []string {
	if slices.Contains(known, name) {
		return nil
	}
	plain := func(entity string) string {
		return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(entity), `"`, ""))
	}
	typed := plain(name)
	var meant []string
	for _, entity := range known {
		exact := plain(entity)
		if exact == typed || strings.HasSuffix(exact, "."+typed) || strings.HasSuffix(typed, "."+exact) {
			meant = append(meant, entity)
		}
	}
	return meant
}
