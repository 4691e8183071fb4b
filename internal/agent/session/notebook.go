package session

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/protocol"
)

// notebook is the two halves' notes of one name, as one half sees them.
type notebook struct {
	link *client.Link
	side protocol.Side
	name string

	// revision is that of this half's note, or 0 if it is not known.
	revision int64

	// heard is that of the other half's note, as listen last saw it.
	heard int64
}

// publish replaces this half's note. Each call names the revision that it replaces, so that a copy which the network
// delivers late cannot bring back an old order or reply.
func (n *notebook) publish(ctx context.Context, note any) error {
	value, err := json.Marshal(note, jsonv1.DefaultOptionsV1())
	if err != nil {
		return err
	}
	for {
		if n.revision == 0 {
			_, n.revision, err = latest[struct{}](ctx, n, n.side)
			if err != nil {
				return err
			}
		}
		n.revision, err = n.link.PutNote(ctx, n.side, n.name, value, n.revision)
		if protocol.StatusOf(err) != http.StatusConflict {
			return err
		}
	}
}

// latest reads a side's note as it is now. With none, the revision is 0.
func latest[T any](ctx context.Context, n *notebook, of protocol.Side) (value T, revision int64, err error) {
	note, err := n.link.Note(ctx, of, n.name, 0, 0)
	if err != nil || note == nil {
		return value, 0, err
	}
	_ = json.Unmarshal(note.Value, &value, jsonv1.DefaultOptionsV1()) // what an older release left is as good as nothing
	return value, note.Revision, nil
}

// listen gives receive each note of the other half after a revision, until the context ends or receive fails.
func listen[T any](ctx context.Context, n *notebook, after int64, receive func(*T) error) error {
	other := n.side.Other()
	for {
		note, err := n.link.Note(ctx, other, n.name, after, side.LongPoll)
		if err == nil && note == nil {
			// A broker restored from a backup counts from a lower revision, which the long poll would never see.
			note, err = n.link.Note(ctx, other, n.name, 0, 0)
		}
		if err != nil {
			return err
		}
		if note == nil || note.Revision == after {
			continue
		}
		after = note.Revision
		n.heard = after
		var value T
		if err := json.Unmarshal(note.Value, &value, jsonv1.DefaultOptionsV1()); err != nil {
			return fmt.Errorf("read the note of the %s: %w", other, err)
		}
		if err := receive(&value); err != nil {
			return err
		}
	}
}
