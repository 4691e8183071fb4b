package replication

import (
	"context"
	"fmt"
	"sync"

	"github.com/klauspost/compress/s2"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/replication/closure"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

const (
	// cachedNodes bounds the cache, apart from its largest graph: that one costs the most to read again.
	cachedNodes = 200_000
	// graphOverhead is what an empty graph weighs, in nodes.
	graphOverhead = 100
)

// graphCache keeps the graphs of packets in use. A cached graph is always a committed prefix of its journal:
// it is out of the cache while a transaction changes it, and goes back only after the commit.
type graphCache struct {
	turns admission.Queues

	mu     sync.Mutex
	graphs map[packetKey]cachedGraph
	weight int
	uses   int64
}

// packetKey includes the time, since a database that was restored from a backup gives its ids out again.
type packetKey struct {
	link, id, createdAt int64
}

func keyOf(row db.Packet) packetKey { return packetKey{row.LinkID, row.ID, row.CreatedAt.UnixMicro()} }

type cachedGraph struct {
	graph    *closure.Graph
	revision int32
	weight   int
	usedAt   int64
}

// enter waits for this process's turn at the link's graphs. Waiting here takes no connection, and it keeps
// the next writer from locking the link before the last has put its graphs back.
func (c *graphCache) enter(ctx context.Context, linkID int64) (leave func(), err error) {
	return c.turns.Write(ctx, linkID)
}

// checkOut takes the packet's graph out of the cache, and returns it as of the row.
// It reads only the part of the journal that this process has not seen.
func (c *graphCache) checkOut(ctx context.Context, q *db.Queries, row db.Packet) (*closure.Graph, error) {
	cached := c.forget(row)
	if cached.graph == nil || cached.revision > row.Revision {
		cached = cachedGraph{graph: closure.New(protocol.Phase(row.Phase), row.AssumePresent)}
	}
	if cached.revision == row.Revision {
		return cached.graph, nil
	}
	entries, err := q.ReadJournal(ctx, db.ReadJournalParams{
		LinkID: row.LinkID, PacketID: row.ID, After: cached.revision, Through: row.Revision,
	})
	if err != nil {
		return nil, fmt.Errorf("read the journal of %s: %w", packetID(row), err)
	}
	if len(entries) != int(row.Revision-cached.revision) {
		return nil, errNoPacket // retention has just removed it
	}
	for _, stored := range entries {
		entry, err := s2.Decode(nil, stored)
		if err == nil {
			err = cached.graph.Replay(entry)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", packetID(row), err)
		}
	}
	return cached.graph, nil
}

// put keeps a graph that matches its committed row, and drops the least recently used ones if there are too many.
func (c *graphCache) put(row db.Packet, graph *closure.Graph) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.graphs == nil {
		c.graphs = map[packetKey]cachedGraph{}
	}
	c.uses++
	cached := cachedGraph{graph: graph, revision: row.Revision, weight: graph.Len() + graphOverhead, usedAt: c.uses}
	c.graphs[keyOf(row)] = cached
	c.weight += cached.weight

	for c.weight > cachedNodes {
		var oldest packetKey
		largest := 0
		usedAt := c.uses
		for key, other := range c.graphs {
			largest = max(largest, other.weight)
			if other.usedAt <= usedAt {
				oldest = key
				usedAt = other.usedAt
			}
		}
		if c.weight-largest <= cachedNodes {
			return
		}
		c.remove(oldest)
	}
}

// forget takes a packet's graph out of the cache, if it is there.
func (c *graphCache) forget(row db.Packet) cachedGraph {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.remove(keyOf(row))
}

func (c *graphCache) remove(key packetKey) cachedGraph {
	cached := c.graphs[key]
	delete(c.graphs, key)
	c.weight -= cached.weight
	return cached
}
