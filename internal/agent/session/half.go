package session

import (
	"context"
	"errors"
	"fmt"
	"time"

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

	// Journals says that a target keeps an undo journal of what it writes.
	Journals bool

	Config *config.Config
	Settle time.Duration

	// Offer is this side's part in pairing. ReadCatalog sets its Catalog.
	Offer pairing.Offer

	notes *notebook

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
	paired.Peer = newPeer(h.notebook())
	paired.Sealer, err = h.secret.SealerWith(other.PublicKey)
	return paired, err
}

// notebook returns the notes in which the orders and replies stand. Those of one-off runs are apart from those of
// agents, so that neither follows the other's source.
func (h *Half) notebook() *notebook {
	if h.notes == nil {
		name := "agent"
		if h.OneOff {
			name = "run"
		}
		h.notes = &notebook{link: h.Side.Link, side: h.Side.Name, name: name}
	}
	return h.notes
}

func (h *Half) publish(ctx context.Context, note any) error { return h.notebook().publish(ctx, note) }
