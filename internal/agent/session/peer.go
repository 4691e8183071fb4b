package session

import (
	"context"
	"errors"
)

// peer is a side.Peer. It has notes of its own, since a new order would stop the step that it serves.
type peer struct {
	notes *notebook
}

type message struct {
	Topic string `json:"topic"`
	Body  []byte `json:"body"`
}

func newPeer(orders *notebook) peer {
	return peer{notes: &notebook{link: orders.link, side: orders.side, name: orders.name + "-step"}}
}

func (p peer) Tell(ctx context.Context, topic string, body []byte) error {
	return p.notes.publish(ctx, message{Topic: topic, Body: body})
}

// errHeard stops listening once the awaited message has come.
var errHeard = errors.New("the message has come")

func (p peer) Await(ctx context.Context, topic string) ([]byte, error) {
	var body []byte
	err := listen(ctx, p.notes, p.notes.heard, func(m *message) error {
		if m.Topic != topic {
			return nil
		}
		body = m.Body
		return errHeard
	})
	if !errors.Is(err, errHeard) {
		return nil, err
	}
	return body, nil
}
