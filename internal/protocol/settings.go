package protocol

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Settings are a link's policies and bounds.
type Settings struct {
	Conflict             ConflictPolicy          `json:"conflict" enum:"source_wins,target_wins,manual"`
	Extra                ExtraPolicy             `json:"extra" enum:"manual,keep,delete"`
	Missing              MissingPolicy           `json:"missing" enum:"insert,manual"`
	Entities             map[string]EntityPolicy `json:"entities" doc:"Overrides by entity."`
	MaxAutoDelete        int64                   `json:"max_auto_delete" example:"1000" doc:"With more undecided extras than this to delete, all of them wait for an operator."`
	Threshold            float64                 `json:"threshold" example:"0.99" doc:"The least consistency_ratio that passes."`
	ReportTimeoutSeconds float64                 `json:"report_timeout_seconds" example:"3600" doc:"How long a report waits for its pair, or a partition for lists."`
	AuditPeriodSeconds   float64                 `json:"audit_period_seconds" example:"86400" doc:"When a partition is due again; 0 is never."`
	MaxDepth             int                     `json:"max_depth" example:"100"`
	MaxClosureSize       int                     `json:"max_closure_size" example:"500000"`
	OnUnavailable        UnavailablePolicy       `json:"on_unavailable" enum:"block,deliver"`
	TargetDrainSeconds   float64                 `json:"target_drain_seconds" example:"30" doc:"Batches are sized to take the target about this long."`
	LeaseSeconds         float64                 `json:"lease_seconds" example:"120" doc:"How long a batch belongs to one consumer."`
	PacketTimeoutSeconds float64                 `json:"packet_timeout_seconds" example:"86400" doc:"An open packet that hears nothing for this long fails."`
}

// EntityPolicy overrides the link's policies for one entity. An absent field follows the link.
type EntityPolicy struct {
	Conflict ConflictPolicy `json:"conflict,omitempty" enum:"source_wins,target_wins,manual"`
	Extra    ExtraPolicy    `json:"extra,omitempty" enum:"manual,keep,delete"`
	Missing  MissingPolicy  `json:"missing,omitempty" enum:"insert,manual"`
}

// UnavailablePolicy says what becomes of objects that refer to one the source cannot give.
type UnavailablePolicy string

// The policies for unavailable objects.
const (
	UnavailableBlock   UnavailablePolicy = "block"
	UnavailableDeliver UnavailablePolicy = "deliver"
)

// SettingsPatch names the settings to change. A null setting is absent, as anywhere; within entities, null removes an override.
type SettingsPatch map[string]jsontext.Value

// ExpectedVersionField is the one name in a SettingsPatch that is no setting. See LinkInfo.Version.
const ExpectedVersionField = "expected_version"

// ExpectedVersion returns the version that the patch was made against, or "" if it names none.
func (p SettingsPatch) ExpectedVersion() (string, error) {
	var version string
	if value := p[ExpectedVersionField]; !isJSONNull(value) && (json.Unmarshal(value, &version) != nil || version == "") {
		return "", Invalid("expected_version must be the version of the settings, or of a preview")
	}
	return version, nil
}

// maxSeconds is a hundred years: far inside what a time.Duration and a PostgreSQL timestamp can hold.
const maxSeconds = 100 * 365 * 24 * 3600

// DefaultSettings are those of a new link.
func DefaultSettings() Settings {
	return Settings{
		Conflict: SourceWins, Extra: ExtraManual, Missing: MissingInsert, Entities: map[string]EntityPolicy{}, MaxAutoDelete: 1000,
		Threshold: 0.99, ReportTimeoutSeconds: 3600, AuditPeriodSeconds: 86400,
		MaxDepth: 100, MaxClosureSize: 500_000, OnUnavailable: UnavailableBlock,
		TargetDrainSeconds: 30, LeaseSeconds: 120, PacketTimeoutSeconds: 86400,
	}
}

// PolicyFor is what holds for an entity, with every field filled in.
func (s Settings) PolicyFor(entity string) EntityPolicy {
	own := s.Entities[entity]
	return EntityPolicy{Conflict: cmp.Or(own.Conflict, s.Conflict), Extra: cmp.Or(own.Extra, s.Extra), Missing: cmp.Or(own.Missing, s.Missing)}
}

// Merge returns the settings with the patch applied, or a problem that names the bad setting. s is left as it was.
func (s Settings) Merge(patch SettingsPatch) (Settings, error) {
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		var err error
		switch value := patch[name]; name {
		case ExpectedVersionField:
		case "conflict":
			err = mergeChoice(&s.Conflict, name, value)
		case "extra":
			err = mergeChoice(&s.Extra, name, value)
		case "missing":
			err = mergeChoice(&s.Missing, name, value)
		case "on_unavailable":
			err = mergeChoice(&s.OnUnavailable, name, value)
		case "entities":
			s.Entities, err = mergeEntities(s.Entities, value)
		case "max_auto_delete":
			err = mergeNumber(&s.MaxAutoDelete, name, value, 0, math.MaxInt64)
		case "threshold":
			err = mergeNumber(&s.Threshold, name, value, 0, 1)
		case "report_timeout_seconds":
			err = mergeNumber(&s.ReportTimeoutSeconds, name, value, 0.001, maxSeconds)
		case "audit_period_seconds":
			err = mergeNumber(&s.AuditPeriodSeconds, name, value, 0, maxSeconds)
		case "max_depth":
			err = mergeNumber(&s.MaxDepth, name, value, 1, math.MaxInt32)
		case "max_closure_size":
			err = mergeNumber(&s.MaxClosureSize, name, value, 1, math.MaxInt32)
		case "target_drain_seconds":
			err = mergeNumber(&s.TargetDrainSeconds, name, value, 0.001, maxSeconds)
		case "lease_seconds":
			err = mergeNumber(&s.LeaseSeconds, name, value, 0.001, maxSeconds)
		case "packet_timeout_seconds":
			err = mergeNumber(&s.PacketTimeoutSeconds, name, value, 0.001, maxSeconds)
		default:
			err = Invalid("%q is not a setting", name)
		}
		if err != nil {
			return Settings{}, err
		}
	}
	return s, nil
}

// Validate accepts the known policies.
func (p UnavailablePolicy) Validate() error {
	if p != UnavailableBlock && p != UnavailableDeliver {
		return Invalid("on_unavailable must be %s or %s", UnavailableBlock, UnavailableDeliver)
	}
	return nil
}

func isJSONNull(value jsontext.Value) bool {
	return len(value) == 0 || string(bytes.TrimSpace(value)) == "null"
}

func mergeChoice[T interface {
	~string
	Validate() error
}](field *T, name string, value jsontext.Value) error {
	if isJSONNull(value) {
		return nil
	}
	if json.Unmarshal(value, field) != nil || *field == "" {
		return Invalid("%s must be the name of a policy", name)
	}
	return (*field).Validate()
}

func mergeNumber[T int | int64 | float64](field *T, name string, value jsontext.Value, least, most T) error {
	if isJSONNull(value) {
		return nil
	}
	if json.Unmarshal(value, field) == nil && least <= *field && *field <= most {
		return nil
	}
	if _, fractional := any(least).(float64); fractional {
		return Invalid("%s must be a number from %g to %.0f", name, float64(least), float64(most))
	}
	return Invalid("%s must be a whole number from %v to %v", name, least, most)
}

func mergeEntities(old map[string]EntityPolicy, value jsontext.Value) (map[string]EntityPolicy, error) {
	if isJSONNull(value) {
		return old, nil
	}
	const maxBytes = 4 << 20
	if len(value) > maxBytes {
		return nil, Invalid("%s is %d bytes long; the limit is %d", "entities", len(value), maxBytes)
	}
	var patch map[string]map[string]jsontext.Value
	if json.Unmarshal(value, &patch, jsontext.AllowDuplicateNames(true)) != nil {
		return nil, Invalid(`entities must map each entity to {"conflict", "extra", "missing"} or to null`)
	}
	merged := map[string]EntityPolicy{}
	maps.Copy(merged, old)
	for _, entity := range slices.Sorted(maps.Keys(patch)) {
		fields := patch[entity]
		if err := CheckName("a name in entities", entity); err != nil {
			return nil, err
		}
		policy, err := merged[entity].merge(fields)
		switch {
		case err != nil:
			return nil, Invalid("entities, %q: %v", entity, err)
		case fields == nil || policy == EntityPolicy{}:
			delete(merged, entity)
		default:
			merged[entity] = policy
		}
	}
	return merged, nil
}

// merge clears each named field first, so that null removes it.
func (p EntityPolicy) merge(fields map[string]jsontext.Value) (EntityPolicy, error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var err error
		switch value := fields[name]; name {
		case "conflict":
			p.Conflict = ""
			err = mergeChoice(&p.Conflict, name, value)
		case "extra":
			p.Extra = ""
			err = mergeChoice(&p.Extra, name, value)
		case "missing":
			p.Missing = ""
			err = mergeChoice(&p.Missing, name, value)
		default:
			err = Invalid("%q is not conflict, extra or missing", name)
		}
		if err != nil {
			return p, err
		}
	}
	return p, nil
}
