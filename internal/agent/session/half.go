package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/agent/side"
	"sverka/internal/config"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Half is what the source and the target both bring to a session. A long-running agent keeps it from one to the next.
type Half struct {
	// Side has no Pairing: each exchange of catalogs makes a copy that has.
	Side side.Side

	// OneOff says that both halves run in one process, for one session.
	OneOff bool

	Config *config.Config
	Settle time.Duration

	// Offer is this side's part in pairing. ReadCatalog sets its Catalog.
	Offer pairing.Offer

	// revision is that of this half's note, or 0 if it is not known.
	revision int64

	// secret lasts for as long as the half does.
	secret side.Secret
}

// ReadCatalog reads the side's tables as they are now.
func (h *Half) ReadCatalog(ctx context.Context) error {
	catalog, err := h.Side.DB.Catalog(ctx)
	if err != nil {
		return fmt.Errorf("list the tables of the %s: %w", h.Side.Name, err)
	}
	catalog.Queries = describeQueries(ctx, h.Side.DB, h.Config, h.Side.Name)
	h.Offer.Catalog = catalog
	return context.Cause(ctx)
}

func (h *Half) greeting(e exchange) Greeting {
	return Greeting{Session: e.session, Exchange: e.number, Dialect: dialect, Config: h.Config.Digest(), Offer: h.Offer, PublicKey: h.secret.PublicKey()}
}

// pair returns the side with its tables paired. Both halves get the same pairing from the same two greetings.
func (h *Half) pair(source, target Greeting) (*side.Side, error) {
	switch {
	case source.Dialect != target.Dialect:
		return nil, errors.New("the two agents are releases that compare rows differently; run the same release on both sides")
	case source.Config != target.Config:
		return nil, errors.New("the two agents have different --config files or --var values; give both the same")
	}
	tables, err := pairing.Pair(source.Offer, target.Offer, h.Config)
	if err != nil {
		return nil, err
	}
	other := source
	if h.Side.Name == protocol.Source {
		other = target
	}
	paired := h.Side.Paired(tables, side.Lag{TargetIsFed: target.Offer.Catalog.Fed, Settle: h.Settle})
	paired.Sealer, err = h.secret.SealerWith(other.PublicKey)
	return paired, err
}

// noteName keeps the notes of one-off runs apart from those of agents, so that neither follows the other's source.
func (h *Half) noteName() string {
	if h.OneOff {
		return "run"
	}
	return "agent"
}

// publish replaces this half's note. Each call names the revision that it replaces, so that a copy which the network
// delivers late cannot bring back an old order or reply.
func (h *Half) publish(ctx context.Context, note any) error {
	value, err := json.Marshal(note, jsonv1.DefaultOptionsV1())
	if err != nil {
		return err
	}
	for {
		if h.revision == 0 {
			_, h.revision, err = latest[struct{}](ctx, h, h.Side.Name)
			if err != nil {
				return err
			}
		}
		h.revision, err = h.Side.Link.PutNote(ctx, h.Side.Name, h.noteName(), value, h.revision)
		if protocol.StatusOf(err) != http.StatusConflict {
			return err
		}
	}
}

// latest reads a side's note as it is now. With none, the revision is 0.
func latest[T any](ctx context.Context, h *Half, of protocol.Side) (value T, revision int64, err error) {
	note, err := h.Side.Link.Note(ctx, of, h.noteName(), 0, 0)
	if err != nil || note == nil {
		return value, 0, err
	}
	_ = json.Unmarshal(note.Value, &value, jsonv1.DefaultOptionsV1()) // what an older release left is as good as nothing
	return value, note.Revision, nil
}

// listen gives receive each note of the other half after a revision, until the context ends or receive fails.
func listen[T any](ctx context.Context, h *Half, after int64, receive func(*T) error) error {
	other := h.Side.Name.Other()
	for {
		note, err := h.Side.Link.Note(ctx, other, h.noteName(), after, side.LongPoll)
		if err == nil && note == nil {
			// A broker restored from a backup counts from a lower revision, which the long poll would never see.
			note, err = h.Side.Link.Note(ctx, other, h.noteName(), 0, 0)
		}
		if err != nil {
			return err
		}
		if note == nil || note.Revision == after {
			continue
		}
		after = note.Revision
		var value T
		if err := json.Unmarshal(note.Value, &value, jsonv1.DefaultOptionsV1()); err != nil {
			return fmt.Errorf("read the note of the %s: %w", other, err)
		}
		if err := receive(&value); err != nil {
			return err
		}
	}
}
