// Package session is how the two halves of the agent talk.
//
// They know each other only through the broker, where each keeps one note on the link. The source's note is an Order,
// and the target's a Reply. Each replaces the one before, and the source gives the next order only once it has seen the
// last one carried out. machine.go has all the rules; source.go and target.go do what they say.
package session

import (
	"crypto/rand"
	"time"

	"sverka/internal/agent/audit"
	"sverka/internal/pairing"
)

// dialect changes whenever two builds would hash or pair the same data differently, or not follow each other's notes.
const dialect = 3

// NewID names a session. Ids sort by time, and read well as a run's id.
func NewID() string { return time.Now().UTC().Format("20060102-150405-") + rand.Text()[:6] }

// Greeting is in every note: who speaks, and all that the other half needs to pair the tables.
// It is inlined, so that a release with another dialect still finds the field that tells it so.
type Greeting struct {
	Session string `json:"session"`

	// Exchange counts how often this session has exchanged catalogs before.
	Exchange int `json:"exchange,omitzero"`

	Dialect int           `json:"dialect"`
	Config  string        `json:"config"` // the digest of --config
	Offer   pairing.Offer `json:"offer"`

	// PublicKey is the speaker's part of the key of side.Sealer.
	PublicKey []byte `json:"public_key,omitempty"`
}

// Step is what the source wants of the target now.
type Step string

// The steps.
const (
	StepSample Step = "sample" // read a few rows, by which the source chooses the grids of the next audit
	StepAudit  Step = "audit"  // scan, report, and answer the broker's tasks
	StepApply  Step = "apply"  // write the batches that come
	StepAnswer Step = "answer" // answer a sealed question about some rows
	StepWait   Step = "wait"   // do nothing but answer the greeting
	StepIdle   Step = "idle"   // the session is over; only requests for copies of rows remain
)

// Order is the source's note.
type Order struct {
	Greeting Greeting      `json:",inline"`
	Step     Step          `json:"step"`
	Audit    audit.Request `json:"audit,omitzero"`
	Question Sealed        `json:"question,omitzero"`
}

// Reply is the target's note.
type Reply struct {
	Greeting Greeting `json:",inline"`

	// Instance changes when the target half starts again, having forgotten the session.
	Instance string `json:"instance"`

	// Applies says that the target may be written.
	Applies bool `json:"applies"`

	// Journals says that it keeps an undo journal then.
	Journals bool `json:"journals,omitzero"`

	// Abandons says that an earlier instance began this session, and that this one will not go on with it.
	Abandons bool `json:"abandons,omitzero"`

	Reported audit.Reported `json:"reported,omitzero"`
	Sampled  Sampled        `json:"sampled,omitzero"`
	Answer   Sealed         `json:"answer,omitzero"`
}

// Sealed is a question of StepAnswer, or its answer.
type Sealed struct {
	Number int    `json:"number"` // counts the session's questions from 1
	Text   []byte `json:"text"`
}

// Sampled answers StepSample.
type Sampled struct {
	RunID  string `json:"run_id"`
	Sealed []byte `json:"sealed"`
}
