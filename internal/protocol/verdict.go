package protocol

import (
	"cmp"
	"net/http"
	"time"
)

// SetChoice picks a set other than the day's candidate. It is the verdict's query.
type SetChoice struct {
	SnapshotID   Text   `json:"snapshot_id,omitempty" query:"snapshot_id" example:"run-0915"`
	CloseVersion *int64 `json:"close_version,omitempty" query:"close_version"`
}

// Validate checks each field that is present.
func (c SetChoice) Validate() error {
	return cmp.Or(CheckOptionalName("snapshot_id", c.SnapshotID), checkWhole("close_version", c.CloseVersion))
}

// PublishRequest is the body of a publish.
type PublishRequest struct {
	SetChoice
	SetHash string `json:"set_hash,omitempty" doc:"That of the verdict which was seen. If the set's deliveries have changed since, nothing is published."`
}

// The checks that the broker makes itself.
const (
	CheckNoRoster      = "no_roster"
	CheckNoManifest    = "no_manifest"
	CheckNotInManifest = "not_in_manifest"
	CheckNotDelivered  = "not_delivered"
	CheckCount         = "count"
	CheckChecksum      = "checksum"
	CheckTotal         = "total"
)

// A producer's words for a part that it could not count, and for one whose columns are not the others'.
// With either, a count of 0 does not make the part empty.
const (
	CheckUnreadable = "unreadable"
	CheckHeader     = "header"
)

// DayProblem is a fault that keeps a day from being ready. Key is nil for one of the whole day.
type DayProblem struct {
	Key          *string `json:"key" example:"store_001"`
	Check        string  `json:"check" example:"count"`
	Message      string  `json:"message" example:"the manifest declares 1240 rows, and 1200 were delivered"`
	FromProducer bool    `json:"from_producer" doc:"The producer reported it with the part. Its check then means what the producer means by it."`
}

// LatePart is a missing or stale key past its deadline.
type LatePart struct {
	Key      string    `json:"key" example:"store_003"`
	Owner    *string   `json:"owner" example:"north-team"`
	Deadline time.Time `json:"deadline"`
}

// Coverage counts the roster's keys, optional ones too, and those of them in the set.
type Coverage struct {
	Expected int `json:"expected" example:"3"`
	Received int `json:"received" example:"2"`
}

// Verdict says whether one set of a day is whole. Its lists are sorted by key and never null.
type Verdict struct {
	Date            Date         `json:"date" example:"2026-09-15"`
	SnapshotID      *string      `json:"snapshot_id" example:"run-0915" doc:"Null when the set has no single snapshot."`
	CloseVersion    *int64       `json:"close_version"`
	SetHash         string       `json:"set_hash" example:"9f86d081884c7d659a2feaa0c55ad015" doc:"It changes with any delivery of the set."`
	Ready           bool         `json:"ready"`
	State           DayState     `json:"state" enum:"published,published_waived,changed,roster_changed,check_failed,ready,ready_waived,expected,blocked,mixed,late,absent,silent,pruned,before_start"`
	Expected        []string     `json:"expected"`
	Received        []string     `json:"received"`
	Empty           []string     `json:"empty"`
	Missing         []string     `json:"missing"`
	Stale           []string     `json:"stale"`
	Extra           []string     `json:"extra"`
	Duplicates      []string     `json:"duplicates"`
	Problems        []DayProblem `json:"problems"`
	OptionalMissing []string     `json:"optional_missing"`
	Late            []LatePart   `json:"late"`
	Coverage        Coverage     `json:"coverage"`
	Published       *Publication `json:"published"`
	Changed         []string     `json:"changed" doc:"Keys whose part in this set is not the one last published. It does not block."`
	UncheckedTotals []string     `json:"unchecked_totals" doc:"Totals of the manifest that include a waived part, and so cannot be checked."`
}

// Publication is an accepted set. It never changes.
type Publication struct {
	PublicationID string     `json:"publication_id" example:"2026-09-15.1"`
	Date          Date       `json:"date" example:"2026-09-15"`
	Revision      int        `json:"revision" example:"1"`
	SnapshotID    *string    `json:"snapshot_id" example:"run-0915"`
	CloseVersion  *int64     `json:"close_version"`
	Parts         []Delivery `json:"parts"`
	Waivers       []Waiver   `json:"waivers" doc:"Those under which keys are absent from it."`
	Coverage      Coverage   `json:"coverage"`
	PublishedAt   time.Time  `json:"published_at"`
	PublishedBy   string     `json:"published_by" example:"airflow"`
}

// State is that of its day, for as long as nothing changes.
func (p Publication) State() DayState {
	if len(p.Waivers) > 0 {
		return DayPublishedWaived
	}
	return DayPublished
}

// NotReady is the 409 of a refused publish: a problem that carries the verdict.
type NotReady struct {
	Problem
	Verdict Verdict `json:"verdict"`
}

// NewNotReady refuses to publish for the given reason.
func NewNotReady(verdict Verdict, reason string) *NotReady {
	return &NotReady{Problem: *NewProblem(http.StatusConflict, "%s cannot be published: %s", verdict.Date, reason), Verdict: verdict}
}

// Unwrap lets StatusOf see the problem.
func (e *NotReady) Unwrap() error { return &e.Problem }

// DayState is the one word for a day.
type DayState string

// The states of a day that has been published.
const (
	DayPublished       DayState = "published"
	DayPublishedWaived DayState = "published_waived" // without some waived key
	DayChanged         DayState = "changed"          // its deliveries are no longer those published
	DayRosterChanged   DayState = "roster_changed"   // they are, but no longer fit the roster and the waivers
	DayCheckFailed     DayState = "check_failed"     // they are, but now fail a check
)

// The states of any other day.
const (
	DayReady       DayState = "ready"
	DayReadyWaived DayState = "ready_waived"
	DayExpected    DayState = "expected" // parts are awaited, and none is late
	DayBlocked     DayState = "blocked"
	DayMixed       DayState = "mixed" // required parts came, but in another set
	DayLate        DayState = "late"
	DayAbsent      DayState = "absent" // parts are late, and none has come
	DaySilent      DayState = "silent" // none is required, and none has come
	DayPruned      DayState = "pruned" // retention has removed its deliveries
	DayBeforeStart DayState = "before_start"
)

// KeyState is the one word for a key on a day; where several apply, it is the gravest.
type KeyState string

// The states of a key, gravest first.
const (
	KeyDuplicate       KeyState = "duplicate"
	KeyExtra           KeyState = "extra"
	KeyLate            KeyState = "late"
	KeyStale           KeyState = "stale"
	KeyMissing         KeyState = "missing"
	KeyProblem         KeyState = "problem"
	KeyUnrecorded      KeyState = "unrecorded" // the day was pruned, or lies before the dataset's start
	KeyWaived          KeyState = "waived"
	KeyOptionalMissing KeyState = "optional_missing"
	KeyEmpty           KeyState = "empty"
	KeyReceived        KeyState = "received"
)

// KeyStatus is one key of the roster or of the set, on one day.
type KeyStatus struct {
	Key      string     `json:"key" example:"store_001"`
	State    KeyState   `json:"state" enum:"duplicate,extra,late,stale,missing,problem,unrecorded,waived,optional_missing,empty,received"`
	Owner    string     `json:"owner,omitempty" example:"north-team"`
	Deadline *time.Time `json:"deadline,omitempty" doc:"Absent for a key that is not on the roster."`
	Count    *int64     `json:"count,omitempty" doc:"Absent for a key that is not in the set."`
	Changed  bool       `json:"changed" doc:"Its part in this set is not the one last published."`
}

// DayOverview is a verdict with the state of each key, sorted by key.
type DayOverview struct {
	Verdict Verdict     `json:"verdict"`
	Keys    []KeyStatus `json:"keys"`
}

// TotalCheck sets one total of the manifest beside the sum of the deliveries. Either may be absent.
type TotalCheck struct {
	Name      string `json:"name" example:"amount"`
	Declared  string `json:"declared,omitempty" example:"1250.75"`
	Delivered string `json:"delivered,omitempty" example:"1250.75"`
	Differs   bool   `json:"differs" doc:"It is declared, and the deliveries do not add up to it."`
	Unchecked bool   `json:"unchecked" doc:"It includes a waived part whose share is not known."`
}

// DayDetail is all that the broker knows of a day, read at one moment.
type DayDetail struct {
	DayOverview
	Dataset      Dataset       `json:"dataset"`
	Roster       *Roster       `json:"roster" doc:"The one in force that day."`
	Deliveries   []Delivery    `json:"deliveries" doc:"Of every set, by key."`
	InSet        []Text        `json:"in_set" doc:"The ids of the deliveries that make up the judged set."`
	Manifest     *Manifest     `json:"manifest" doc:"The one for the judged set."`
	Manifests    []Manifest    `json:"manifests" doc:"Of every set, in the order stored."`
	Totals       []TotalCheck  `json:"totals"`
	Withdrawals  []Withdrawal  `json:"withdrawals" doc:"By key."`
	Waivers      []Waiver      `json:"waivers"`
	Publications []Publication `json:"publications" doc:"Latest first."`
}

// DatasetOverview is a dataset with its latest days, oldest first and ending today.
type DatasetOverview struct {
	Dataset Dataset       `json:"dataset"`
	Days    []DayOverview `json:"days"`
	Current Date          `json:"current,omitempty" doc:"The latest published date."`
}

// OverduePart is a late part of any dataset, for monitoring.
type OverduePart struct {
	DayKey
	LatePart
}
