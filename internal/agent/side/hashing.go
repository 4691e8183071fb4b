package side

import "context"

// HashIn says where an audit's rows are hashed. The zero value means HashInAuto.
type HashIn string

// The values of --hash-in.
const (
	HashInAuto     HashIn = "auto" // in the databases if the line to either is slow
	HashInAgent    HashIn = "agent"
	HashInDatabase HashIn = "database"
)

// Peer is the other half, for messages within one step of a session. Each message replaces the sender's one before,
// so the halves must take turns. A topic is used once.
type Peer interface {
	Tell(ctx context.Context, topic string, message []byte) error

	// Await waits for the other half's message on a topic.
	Await(ctx context.Context, topic string) ([]byte, error)
}
