package protocol

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
)

// MaxReports bounds the reports, or the answers, of one call.
const MaxReports = 1000

// Report is one side's fingerprint of one partition.
type Report struct {
	LinkKey
	Side        Side   `json:"side" enum:"source,target"`
	PartitionID string `json:"partition_id" example:"documents/company_1/store_001/2026-09-15"`
	Entity      string `json:"entity" example:"Document_Order"`
	RunID       string `json:"run_id,omitempty" doc:"Names one audit, and makes a retry harmless."`

	Count             *int64 `json:"count" minimum:"0" example:"1240"`
	UIDHash           string `json:"uid_hash,omitempty" example:"sha256:abc123"`
	BodyHash          string `json:"body_hash,omitempty" example:"sha256:def456"`
	VersionHash       string `json:"version_hash,omitempty"`
	VersioningEnabled bool   `json:"versioning_enabled,omitzero" doc:"Set only where versions travel with the data."`

	// Items is nil when the report has no list; an empty list is a list.
	Items  []Item        `json:"items,omitzero" doc:"The partition's whole list, exactly count long."`
	Errors []ReportError `json:"errors,omitempty"`

	Buckets string `json:"buckets,omitempty" doc:"Offers narrowing, under this opaque scheme of key hashes."`
	Confirm bool   `json:"confirm,omitzero" doc:"Offers to recheck the uids that differ."`
	Live    bool   `json:"live,omitzero" doc:"The target is being fed, so a difference must outlast two rechecks."`

	BareLists bool `json:"bare_lists,omitzero" doc:"Offers, beside buckets and confirm, to list only uids where nearly all objects differ. No uid of this side may repeat."`

	Filter string `json:"filter,omitempty" doc:"An opaque name for the row filter that the report was read through. It needs confirm: a discrepancy is then resolved only after a recheck of its object."`

	// Rules is nil when the client does not say; an empty list says that there are none.
	Rules   []string `json:"rules,omitzero" doc:"From the source: each thing that the comparison overlooks, such as 'ignore note'. A discrepancy that a new one clears ends with it as the cause."`
	Keyless bool     `json:"keyless,omitzero" doc:"From the source: uids are made from the objects' content, so they change with the rules."`

	KeyRules     []string `json:"key_rules,omitempty" doc:"From the source: those of rules that change which objects there are, and so can clear a missing or an extra."`
	RecheckLimit int      `json:"recheck_limit,omitzero" minimum:"0" doc:"From the source: the most uids that one recheck should ask for."`
}

// Validate checks every field, those of the items too.
func (r Report) Validate() error {
	err := cmp.Or(r.LinkKey.Validate(), r.Side.Validate(),
		CheckName("partition_id", r.PartitionID), CheckName("entity", r.Entity),
		CheckOptionalName("run_id", r.RunID), CheckOptionalName("buckets", r.Buckets),
		CheckOptionalName("uid_hash", r.UIDHash), CheckOptionalName("body_hash", r.BodyHash),
		CheckOptionalName("version_hash", r.VersionHash), CheckOptionalName("filter", r.Filter), checkCount("count", r.Count))
	for _, rule := range slices.Concat(r.Rules, r.KeyRules) {
		err = cmp.Or(err, CheckName("rules", rule))
	}
	if err != nil {
		return err
	}
	if r.RecheckLimit < 0 {
		return Invalid("recheck_limit must not be negative")
	}
	if r.Filter != "" && !r.Confirm {
		return Invalid("filter needs confirm, since only a recheck tells an object that is gone from one that was left out")
	}
	if r.Items != nil && int64(len(r.Items)) != *r.Count {
		return Invalid("items has %d entries, but count is %d", len(r.Items), *r.Count)
	}
	return cmp.Or(validateEach("items", r.Items), validateEach("errors", r.Errors))
}

// Reports is a call that takes all of its reports or none.
type Reports struct {
	Reports []Report `json:"reports" maxItems:"1000"`
}

// Validate checks each report.
func (r Reports) Validate() error {
	return cmp.Or(checkBulk("reports", r.Reports), validateEach("reports", r.Reports))
}

// Item is one object of a side's list.
type Item struct {
	UID      Text   `json:"uid" example:"a1b2c3d4-0000-4000-8000-000000000001"`
	Version  Text   `json:"version,omitempty" example:"172345"`
	BodyHash string `json:"body_hash,omitempty"`
	Label    string `json:"label,omitempty" doc:"What people call the object."`
	Stamp    string `json:"stamp,omitempty" doc:"In a recheck: anything that changes whenever the object is written."`

	Elsewhere bool `json:"elsewhere,omitzero" doc:"In a recheck: the object is in another partition, which this side's report counted it in. It is taken as absent, unless the other side's copy is equal."`
	Outside   bool `json:"outside,omitzero" doc:"In a recheck: this side's filter leaves the object out. It differs from any copy that the other side's filter admits."`
	Foreign   bool `json:"foreign,omitzero" doc:"In a recheck: as outside, but uids repeat outside the filter, so this may be another's object. It is taken as absent."`
	Marked    bool `json:"marked,omitzero" doc:"In the target's recheck: the object is marked for deletion. It is no extra if the source lacks it."`

	Columns ColumnSet `json:"columns,omitempty" example:"total,status" doc:"In the target's recheck: the columns in which this copy differs from the source's, with commas between. A comma in a name is %2C, and a percent sign %25."`

	Verdict ItemVerdict `json:"verdict,omitempty" enum:"equal,differs" doc:"In the target's recheck: how this copy compares with the one that the source handed over. It counts in place of the two body_hash values."`
}

// ItemVerdict is the target's own comparison of two copies, for rules that a hash cannot follow.
type ItemVerdict string

// The verdicts.
const (
	ItemEqual   ItemVerdict = "equal"
	ItemDiffers ItemVerdict = "differs"
)

// Validate checks each field that is present.
func (i Item) Validate() error {
	if i.Verdict != "" && i.Verdict != ItemEqual && i.Verdict != ItemDiffers {
		return Invalid("verdict must be equal or differs")
	}
	return cmp.Or(CheckName("uid", i.UID), CheckOptionalName("version", i.Version),
		CheckOptionalName("body_hash", i.BodyHash), CheckText("label", i.Label), CheckOptionalName("stamp", i.Stamp), i.Columns.validate())
}

// ReportError is a broken reference when it has a Ref. Otherwise it says that the report cannot be trusted.
type ReportError struct {
	UID     Text       `json:"uid,omitempty"`
	Ref     *ObjectKey `json:"ref,omitempty"`
	Message string     `json:"message,omitempty"`
}

// UnmarshalJSON takes an object, or a string that stands for its message.
func (e *ReportError) UnmarshalJSON(data []byte) error {
	type fields ReportError
	switch data[0] {
	case '"':
		return json.Unmarshal(data, &e.Message)
	case '{':
		return json.Unmarshal(data, (*fields)(e), json.RejectUnknownMembers(true))
	}
	return errors.New("want a string or an object")
}

// Validate wants a message, or a uid with its ref.
func (e ReportError) Validate() error {
	if e.Ref != nil {
		return cmp.Or(CheckName("uid", e.UID), CheckName("ref.entity", e.Ref.Entity), CheckName("ref.uid", e.Ref.UID),
			CheckText("message", e.Message))
	}
	if e.Message == "" {
		return Invalid("message is required, unless there is a uid and a ref")
	}
	return cmp.Or(CheckOptionalName("uid", e.UID), CheckText("message", e.Message))
}
