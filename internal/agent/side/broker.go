package side

import (
	"context"
	"time"

	"sverka/internal/protocol"
)

// LongPoll is how long the broker may hold a question that has no answer yet. It is below the idle limit of common proxies.
const LongPoll = 25 * time.Second

// maxMessage keeps a database's message, which may quote a whole row, within reason.
const maxMessage = 2000

// Message makes a database's message acceptable to the broker.
func Message(text string) string {
	return protocol.Clip(protocol.Storable(text), maxMessage)
}

// Sleep waits for d. If the context ends first, it returns the cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
