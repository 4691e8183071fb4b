package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// A one-off run and a pair of agents keep separate notes, so that neither follows the other's source.
const (
	onceNotes  = "run"
	agentNotes = "agent"
)

// dialect changes whenever two builds would hash or pair the same data differently, or not follow each other's notes.
const dialect = 2

// errTakenOver ends a one-off run when a second has begun on its link.
var errTakenOver = errors.New("another run has taken over this link; let one finish before the next begins, or give each its own --source-id")

// greeting opens every note: who speaks, and all that the other side needs to pair the tables.
type greeting struct {
	Session string        `json:"session"`
	Dialect int           `json:"dialect"`
	Config  string        `json:"config"`
	Offer   pairing.Offer `json:"offer"`
}

// step is what the source wants of the target now.
type step string

const (
	stepAudit step = "audit" // scan, report, and answer the run's tasks
	stepApply step = "apply" // write the batches that come
	stepList  step = "list"  // read the catalog again
	stepIdle  step = "idle"  // the session is over; only requests for bodies remain
)

// order is the source's note. Each replaces the one before, and the source gives the next only once it has seen the last carried out.
type order struct {
	greeting

	Step  step  `json:"step"`
	Audit audit `json:"audit,omitzero"`
}

// audit describes one run of reports.
type audit struct {
	RunID string `json:"run_id"`
	Scope scope  `json:"scope,omitempty"`

	// Fill says that the source will stream the tables that are empty on the target, and not list their rows.
	Fill bool `json:"fill,omitempty"`
}

// scope maps an entity to the partitions to audit, or to nil for all of them. An empty scope is every selected table.
type scope map[string][]string

// reply is the target's note.
type reply struct {
	greeting

	// Instance changes when the target half starts again, having forgotten the session.
	Instance string `json:"instance"`
	Applies  bool   `json:"applies"`

	// Abandons says that an earlier instance began this session, and that this one will not go on with it.
	Abandons bool `json:"abandons,omitempty"`

	Reported reported `json:"reported,omitzero"`

	// ListedAfter is the run after which the greeting's catalog was read, if that was not at the session's start.
	ListedAfter string `json:"listed_after,omitempty"`
}

// reported tells the source that all the target's reports of a run are in, so that a quiet broker means a finished audit.
type reported struct {
	RunID   string            `json:"run_id"`
	Reports int               `json:"reports"`
	Empty   []string          `json:"empty,omitempty"`  // the entities to fill
	Errors  map[string]string `json:"errors,omitempty"` // why an entity could not be read
}

func (s *side) greet(session string) greeting {
	return greeting{Session: session, Dialect: dialect, Config: s.Config.Digest(), Offer: s.offer}
}

// pair derives the plan from the two greetings.
func (s *side) pair(source, target greeting) (err error) {
	switch {
	case source.Dialect != target.Dialect:
		return errors.New("the two agents are releases that compare rows differently; run the same release on both sides")
	case source.Config != target.Config:
		return errors.New("the two agents have different --config files or --var values; give both the same")
	}
	s.otherFed = s.name == protocol.Source && target.Offer.Catalog.Fed
	s.plan, err = pairing.Pair(source.Offer, target.Offer, s.Config)
	return err
}

// publish replaces this side's note. Each call names the revision that it replaces, so that a copy which the network
// delivers late cannot bring back an old order or reply.
func (s *side) publish(ctx context.Context, note any) error {
	value, err := json.Marshal(note)
	if err != nil {
		return err
	}
	for {
		if s.published == 0 {
			if _, s.published, err = latest[struct{}](ctx, s, s.name); err != nil {
				return err
			}
		}
		if s.published, err = s.link.PutNote(ctx, s.name, s.notes, value, s.published); protocol.StatusOf(err) != http.StatusConflict {
			return err
		}
	}
}

// latest reads a side's note as it is now. With none, the revision is 0.
func latest[T any](ctx context.Context, s *side, of protocol.Side) (value T, revision int64, err error) {
	note, err := s.link.Note(ctx, of, s.notes, 0, 0)
	if err != nil || note == nil {
		return value, 0, err
	}
	_ = json.Unmarshal(note.Value, &value) // what an older release left is as good as nothing
	return value, note.Revision, nil
}

// follow gives each note of the other side after a revision, until the context ends or receive fails.
func follow[T any](ctx context.Context, s *side, after int64, receive func(T) error) error {
	for {
		note, err := s.link.Note(ctx, s.name.Other(), s.notes, after, longPoll)
		if err == nil && note == nil {
			// A broker restored from a backup counts from a lower revision, which the long poll would never see.
			note, err = s.link.Note(ctx, s.name.Other(), s.notes, 0, 0)
		}
		if err != nil {
			return err
		}
		if note == nil || note.Revision == after {
			continue
		}
		after = note.Revision
		var value T
		if err := json.Unmarshal(note.Value, &value); err != nil {
			return fmt.Errorf("read the note of the %s: %w", s.name.Other(), err)
		}
		if err := receive(value); err != nil {
			return err
		}
	}
}
