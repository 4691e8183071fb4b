package reconcile

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/broker/links"
	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// publicID is what the id of a discrepancy or a task holds: all of the key of the row that it names.
type publicID struct {
	link      int64
	partition int32
	n         int64 // a discrepancy's id, or a task's step
}

func (p publicID) format(prefix string) string {
	id := append(make([]byte, 0, 48), prefix...)
	for _, n := range [...]int64{p.link, int64(p.partition), p.n} {
		id = strconv.AppendInt(append(id, '-'), n, 10)
	}
	return string(id)
}

// parsePublicID accepts only the very spelling that format returns.
func parsePublicID(prefix, id string) (parsed publicID, ok bool) {
	parts := strings.SplitN(id, "-", 4)
	if len(parts) != 4 {
		return publicID{}, false
	}
	number := func(text string, bits int) int64 {
		n, _ := strconv.ParseUint(text, 10, bits) // a bad number does not spell the id again
		return int64(n)
	}
	parsed = publicID{link: number(parts[1], 63), partition: int32(number(parts[2], 31)), n: number(parts[3], 63)}
	return parsed, parsed.format(prefix) == id
}

const discrepancyPrefix = "disc"

func discrepancyID(linkID int64, key store.DiscrepancyKey) string {
	return publicID{link: linkID, partition: key.PartitionID, n: key.ID}.format(discrepancyPrefix)
}

func parseDiscrepancyID(id string) (linkID int64, key store.DiscrepancyKey, err error) {
	parsed, ok := parsePublicID(discrepancyPrefix, id)
	if !ok {
		return 0, key, noDiscrepancy(id)
	}
	return parsed.link, store.DiscrepancyKey{PartitionID: parsed.partition, ID: parsed.n}, nil
}

func noDiscrepancy(id string) error { return protocol.NotFound("there is no discrepancy %.100q", id) }

// keysByLink parses discrepancy ids, and drops repeats.
func keysByLink(ids []string) (map[int64][]store.DiscrepancyKey, error) {
	if len(ids) > protocol.MaxLimit {
		return nil, protocol.Invalid("ids has %d entries; the limit is %d", len(ids), protocol.MaxLimit)
	}
	byLink := map[int64][]store.DiscrepancyKey{}
	seen := map[string]bool{}
	for _, id := range ids {
		linkID, key, err := parseDiscrepancyID(id)
		if err != nil {
			return nil, err
		}
		if !seen[id] {
			seen[id] = true
			byLink[linkID] = append(byLink[linkID], key)
		}
	}
	return byLink, nil
}

// LinksOf names the links that discrepancy ids belong to, so that a caller's scope can be checked.
func (s *Service) LinksOf(ctx context.Context, ids ...string) ([]protocol.LinkKey, error) {
	byLink, err := keysByLink(ids)
	if err != nil {
		return nil, err
	}
	var keys []protocol.LinkKey
	for _, id := range slices.Sorted(maps.Keys(byLink)) {
		link, err := links.ByID(ctx, s.pool, id)
		if err != nil {
			return nil, err
		}
		keys = append(keys, link.Key)
	}
	return keys, nil
}

// taskID tells its side too, so that a caller's role can be checked before anything is read.
type taskID struct {
	link      int64
	partition int32
	step      int64
	side      protocol.Side
}

func (t taskID) String() string {
	return publicID{link: t.link, partition: t.partition, n: t.step}.format(string(t.side))
}

func parseTaskID(id string) (taskID, error) {
	for _, side := range compare.Sides {
		if parsed, ok := parsePublicID(string(side), id); ok {
			return taskID{link: parsed.link, partition: parsed.partition, step: parsed.n, side: side}, nil
		}
	}
	return taskID{}, noTask(id)
}

func noTask(id string) error { return protocol.NotFound("there is no task %.100q", id) }

// TaskOwner names the link and the side that a task was given to.
func (s *Service) TaskOwner(ctx context.Context, id string) (protocol.LinkKey, protocol.Side, error) {
	task, err := parseTaskID(id)
	if err != nil {
		return protocol.LinkKey{}, "", err
	}
	link, err := links.ByID(ctx, s.pool, task.link)
	return link.Key, task.side, err
}
