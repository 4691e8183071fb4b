package protocol

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// DeliveryStatus says how far a producer has got with a part.
type DeliveryStatus string

// The statuses of a delivery. Only DeliveryDone counts.
const (
	DeliveryDone    DeliveryStatus = "done"
	DeliveryWriting DeliveryStatus = "writing"
	DeliveryFailed  DeliveryStatus = "failed"
)

// CountTotal is the total that stands for the number of rows.
const CountTotal = "count"

// Totals maps names to exact decimals, which arrive as numbers or strings and go out as strings.
type Totals map[string]Text

// The exponent is short so that adding two totals cannot take gigabytes.
const decimalPattern = `^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`

var isDecimal = regexp.MustCompile(decimalPattern).MatchString

// Validate names the first total that is not a decimal.
func (t Totals) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if err := CheckName("totals: a name", name); err != nil {
			return err
		}
		if len(t[name]) > MaxNameBytes || !isDecimal(string(t[name])) {
			return Invalid("totals.%s must be a decimal such as 1250.75", name)
		}
	}
	return nil
}

// PartProblem is a fault that the producer found in its own part.
type PartProblem struct {
	Check   string `json:"check" example:"unique"`
	Message string `json:"message" example:"invoice 536365 appears twice"`
}

// Part is what a producer says of one delivery.
type Part struct {
	Key          Text           `json:"key" example:"store_001"`
	SnapshotID   Text           `json:"snapshot_id" example:"run-0915"`
	Count        *int64         `json:"count" example:"1240"`
	Status       DeliveryStatus `json:"status,omitempty" enum:"done,writing,failed"`
	DeliveryID   Text           `json:"delivery_id,omitempty" doc:"The same id again is a retry or an update."`
	CloseVersion *int64         `json:"close_version,omitempty"`
	Checksum     string         `json:"checksum,omitempty"`
	Totals       Totals         `json:"totals,omitempty"`
	Location     string         `json:"location,omitempty" example:"2026-09-15/store_001.csv"`
	Problems     []PartProblem  `json:"problems,omitempty"`
}

// Validate checks every field.
func (p Part) Validate() error {
	if p.Count == nil {
		return Invalid("count is required; an empty part has count 0")
	}
	switch p.Status {
	case "", DeliveryDone, DeliveryWriting, DeliveryFailed:
	default:
		return Invalid("status must be %s, %s or %s", DeliveryDone, DeliveryWriting, DeliveryFailed)
	}
	for i, problem := range p.Problems {
		if err := cmp.Or(CheckName("check", problem.Check), CheckText("message", problem.Message)); err != nil {
			return Invalid("problems[%d].%v", i, err)
		}
	}
	return cmp.Or(
		CheckName("key", p.Key), CheckName("snapshot_id", p.SnapshotID), CheckOptionalName("delivery_id", p.DeliveryID),
		checkWhole("count", p.Count), checkWhole("close_version", p.CloseVersion),
		CheckText("checksum", p.Checksum), CheckText("location", p.Location), p.Totals.Validate(),
	)
}

// HasProblem says that the producer reported a fault of this check.
func (p Part) HasProblem(check string) bool {
	return slices.ContainsFunc(p.Problems, func(own PartProblem) bool { return own.Check == check })
}

// Delivery is a recorded part. Its Status and DeliveryID are always set.
type Delivery struct {
	Part
	ReceivedAt time.Time `json:"received_at" doc:"When it last changed."`
}

// Withdrawal records who took a delivery back.
type Withdrawal struct {
	Delivery Delivery  `json:"delivery"`
	By       string    `json:"by" example:"operator"`
	At       time.Time `json:"at"`
}

// Receipt answers POST …/parts.
type Receipt struct {
	DeliveryID Text    `json:"delivery_id"`
	Verdict    Verdict `json:"verdict"`
}

// PartListing is the body of PUT …/parts: all that one producer has for the day, recorded in one step.
type PartListing struct {
	Prefix   string    `json:"prefix" example:"file:" doc:"Deliveries whose id starts so, and that are not listed, are withdrawn."`
	Parts    []Part    `json:"parts" doc:"In the order in which they were delivered."`
	Manifest *Manifest `json:"manifest,omitempty"`
	Judge    SetChoice `json:"judge,omitzero" doc:"The set that the answer judges; the candidate by default."`
}

// Owns says that a delivery is the listing producer's.
func (l PartListing) Owns(deliveryID Text) bool {
	return strings.HasPrefix(string(deliveryID), l.Prefix)
}

// Validate checks the parts, and that each has an id of its own under the prefix.
func (l PartListing) Validate() error {
	if l.Parts == nil {
		return Invalid("parts is required")
	}
	seen := make(map[Text]bool, len(l.Parts))
	for i, p := range l.Parts {
		if err := p.Validate(); err != nil {
			return Invalid("parts[%d].%v", i, err)
		}
		if !l.Owns(p.DeliveryID) || seen[p.DeliveryID] {
			return Invalid("parts[%d].delivery_id must start with the prefix and be listed once", i)
		}
		seen[p.DeliveryID] = true
	}
	if l.Manifest != nil {
		if err := l.Manifest.Validate(); err != nil {
			return Invalid("manifest.%v", err)
		}
	}
	return cmp.Or(CheckName("prefix", l.Prefix), l.Judge.Validate())
}

// ManifestPart is what the supplier declares of one part.
type ManifestPart struct {
	Key      Text   `json:"key" example:"store_001"`
	Count    *int64 `json:"count,omitempty" example:"1240"`
	Checksum string `json:"checksum,omitempty"`
}

// Manifest is the supplier's declaration of one set.
type Manifest struct {
	SnapshotID   Text           `json:"snapshot_id" example:"run-0915"`
	CloseVersion *int64         `json:"close_version,omitempty"`
	Parts        []ManifestPart `json:"parts"`
	Totals       Totals         `json:"totals,omitempty"`
}

// Validate checks every field, and that no key is declared twice.
func (m Manifest) Validate() error {
	if m.Parts == nil {
		return Invalid("parts is required")
	}
	seen := make(map[Text]bool, len(m.Parts))
	for i, p := range m.Parts {
		if err := cmp.Or(CheckName("key", p.Key), checkWhole("count", p.Count), CheckText("checksum", p.Checksum)); err != nil {
			return Invalid("parts[%d].%v", i, err)
		}
		if seen[p.Key] {
			return Invalid("parts[%d].key %q is listed twice", i, p.Key)
		}
		seen[p.Key] = true
	}
	return cmp.Or(CheckName("snapshot_id", m.SnapshotID), checkWhole("close_version", m.CloseVersion), m.Totals.Validate())
}

// WaiverRequest is the body of PUT …/waivers/{key}.
type WaiverRequest struct {
	Reason string `json:"reason" example:"closed for stocktaking"`
}

// Waiver records who made a required key optional for a day, and why.
type Waiver struct {
	Key    string    `json:"key" example:"store_001"`
	Reason string    `json:"reason" example:"closed for stocktaking"`
	By     string    `json:"by" example:"operator"`
	At     time.Time `json:"at"`
}
