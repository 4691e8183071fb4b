package protocol

import "cmp"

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

// Policy stands in for a link's settings while one packet's holds are judged. An absent field leaves its setting in force.
type Policy struct {
	Extra         ExtraPolicy    `json:"extra,omitempty" enum:"manual,keep,delete"`
	Conflict      ConflictPolicy `json:"conflict,omitempty" enum:"source_wins,target_wins,manual"`
	MaxAutoDelete *int64         `json:"max_auto_delete,omitempty" minimum:"0"`
}

// Validate checks each field that is present.
func (p Policy) Validate() error {
	if p.MaxAutoDelete != nil && *p.MaxAutoDelete < 0 {
		return Invalid("max_auto_delete cannot be negative")
	}
	return cmp.Or(p.Extra.Validate(), p.Conflict.Validate())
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
	return policy
}
