// Package chunk finds the rows that an audit need not read, because the two databases themselves hash them alike.
//
// Each server hashes a table in chunks of a few rows (see connector.Chunks). The target's half sends its hashes to the
// source's, which compares them. Chunks that differ are split and hashed again for as long as that pays. Those that are
// left are read and hashed by the agent, like a whole table otherwise. So a server's hash only ever excuses rows from
// the reading. It names no difference, and nothing after the scan depends on it.
//
// The source asks (source.go) and the target answers (target.go). The rules are in choose.go and narrow.go.
package chunk

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent/digest"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/pairing"
)

// Audit is one side's part in one audit.
type Audit struct {
	Side     *side.Side
	Snapshot connector.Snapshot
	RunID    string

	// HashIn is the source's choice.
	HashIn side.HashIn

	// Tables are those of the audit that are paired.
	Tables []*pairing.Table
}

// question is what the source wants of the target next. Its maps are by entity.
type question struct {
	// Measure asks whether the target's line is slow.
	Measure bool

	Describe []string
	Hash     map[string]*connector.Chunks

	// Last ends the exchange. Each table is then read whole, but for those in Read.
	Last bool
	Read map[string]*connector.Chunks
}

// answer is what one side's database says to a question. Its maps are by entity.
type answer struct {
	Slow      bool
	Described map[string]connector.Hashing
	Hashes    map[string][]byte // packed
	Failed    map[string]string // why a table is in neither

	// ToFill has the tables that the target has found empty, and that a repair will stream with no list of their rows.
	ToFill map[string]bool
}

// exchange numbers the questions of one audit, and carries them and their answers.
type exchange struct {
	audit Audit
	round int
}

func (e *exchange) topic() string { return fmt.Sprintf("%s chunks %d", e.audit.RunID, e.round) }

func (e *exchange) tell(ctx context.Context, message any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(message); err != nil {
		return err
	}
	from := e.audit.Side
	return from.Peer.Tell(ctx, e.topic(), from.Sealer.Seal(encoded.Bytes()))
}

func (e *exchange) await(ctx context.Context, message any) error {
	from := e.audit.Side
	sealed, err := from.Peer.Await(ctx, e.topic())
	if err != nil {
		return err
	}
	encoded, err := from.Sealer.Open(sealed)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(message)
}

const (
	// A line is slow if it cannot bring probeBytes within probeTime, which is 50 MB a second. At about that rate a
	// server hashes rows itself. A busy processor may delay a probe, so they go on for probingTime, and the best counts.
	probeBytes  = 256 << 10
	probeTime   = 5 * time.Millisecond
	probingTime = 50 * time.Millisecond
	minProbes   = 2
)

// isSlow measures the line to this side's database. One that fails is not slow: the scan will say what is wrong.
func (a Audit) isSlow(ctx context.Context) bool {
	hasher := a.Snapshot.ChunkHasher()
	if hasher == nil {
		return false
	}
	end := time.Now().Add(probingTime)
	for probes := 0; probes < minProbes || time.Now().Before(end); probes++ {
		began := time.Now()
		if hasher.Probe(ctx, probeBytes) != nil || time.Since(began) <= probeTime {
			return false
		}
	}
	return true
}

// answer has this side's database answer a question. What fails is left to the agent.
func (a Audit) answer(ctx context.Context, q question) answer {
	found := answer{Described: map[string]connector.Hashing{}, Hashes: map[string][]byte{}, Failed: map[string]string{}, ToFill: map[string]bool{}}
	if q.Measure {
		found.Slow = a.Side.HashIn == side.HashInDatabase || a.Side.HashIn != side.HashInAgent && a.isSlow(ctx)
	}
	hasher := a.Snapshot.ChunkHasher()
	for _, entity := range q.Describe {
		switch {
		case a.Side.HashIn == side.HashInAgent:
			found.Failed[entity] = fmt.Sprintf("the %s has --hash-in agent", a.Side.Name)
		case a.Side.Paced:
			found.Failed[entity] = fmt.Sprintf("the %s has --max-rows-per-second, which could not slow a server that hashes rows itself", a.Side.Name)
		case hasher == nil:
			found.Failed[entity] = fmt.Sprintf("the %s is neither PostgreSQL nor MySQL", a.Side.Name)
		default:
			hashing, err := hasher.Describe(ctx, a.view(entity))
			if err != nil {
				found.Failed[entity] = a.failure(err)
			} else {
				found.Described[entity] = hashing
			}
		}
	}
	a.hash(ctx, q.Hash, &found)
	return found
}

func (a Audit) hash(ctx context.Context, asked map[string]*connector.Chunks, into *answer) {
	type result struct {
		entity string
		hashes []connector.ChunkHash
		err    error
	}
	results := make(chan result, len(asked))
	var group errgroup.Group
	group.SetLimit(a.Side.Jobs)
	for entity, chunks := range asked {
		group.Go(func() error {
			hashes, err := a.Snapshot.ChunkHasher().Hash(ctx, a.view(entity), chunks, max(1, a.Side.Jobs/len(asked)))
			results <- result{entity: entity, hashes: hashes, err: err}
			return nil
		})
	}
	for range asked {
		r := <-results
		if r.err != nil {
			into.Failed[r.entity] = a.failure(r.err)
		} else {
			into.Hashes[r.entity] = connector.PackChunkHashes(r.hashes)
		}
	}
}

func (a Audit) view(entity string) *connector.View { return a.Side.Table(entity).View(a.Side.Name) }

func (a Audit) failure(err error) string {
	return side.Message(fmt.Sprintf("the %s could not hash the rows: %v", a.Side.Name, err))
}

// tally is what one side knows of a table's chunks. Each side counts the rows that are passed by its own hashes, so
// a chunk that was passed wrongly would still make the two fingerprints differ.
type tally struct {
	chunks *connector.Chunks     // those that were hashed last
	hashes []connector.ChunkHash // of those
	passed digest.Fingerprint
}

// moveOn passes the chunks that were hashed last, but for those that next chooses.
func (t *tally) moveOn(next *connector.Chunks, progress side.Progress) {
	before := t.passed.Count
	for _, h := range t.hashes {
		if !next.IsChosen(t.chunks.FirstPartIn(next, h.Chunk)) {
			t.passed.Count += h.Rows
			t.passed.Rows.Add(h.Hash)
		}
	}
	progress.Add(t.passed.Count - before)
	t.chunks = next
	t.hashes = nil
}

// remainder returns what is left of the table once all but these chunks are passed.
func (t *tally) remainder(read *connector.Chunks, progress side.Progress) *digest.Remainder {
	t.moveOn(read, progress)
	return &digest.Remainder{Chunks: read, Passed: t.passed}
}
