package reconcile

import (
	"strconv"
	"strings"

	"sverka/internal/protocol"
)

// address is what a public id holds: all of the key of the row that it names.
type address struct {
	link      int64
	partition int32
	n         int64
}

func (a address) format(prefix string) string {
	id := append(make([]byte, 0, 48), prefix...)
	for _, n := range [...]int64{a.link, int64(a.partition), a.n} {
		id = strconv.AppendInt(append(id, '-'), n, 10)
	}
	return string(id)
}

// parseAddress accepts only the very spelling that format gives.
func parseAddress(prefix, id string) (a address, ok bool) {
	parts := strings.SplitN(id, "-", 4)
	if len(parts) != 4 {
		return a, false
	}
	number := func(text string, bits int) int64 {
		n, _ := strconv.ParseUint(text, 10, bits) // a bad number does not spell the id again
		return int64(n)
	}
	a = address{number(parts[1], 63), int32(number(parts[2], 31)), number(parts[3], 63)}
	return a, a.format(prefix) == id
}

const discrepancyPrefix = "disc"

func parseDiscrepancyID(id string) (address, error) {
	a, ok := parseAddress(discrepancyPrefix, id)
	if !ok {
		return a, noDiscrepancy(id)
	}
	return a, nil
}

func noDiscrepancy(id string) error { return protocol.NotFound("there is no discrepancy %.100q", id) }

// taskID tells its side too, so that a caller's role can be checked before anything is read.
type taskID struct {
	address
	side protocol.Side
}

func (t taskID) String() string { return t.format(string(t.side)) }

func parseTaskID(id string) (taskID, error) {
	for _, side := range bothSides {
		if a, ok := parseAddress(string(side), id); ok {
			return taskID{a, side}, nil
		}
	}
	return taskID{}, noTask(id)
}

func noTask(id string) error { return protocol.NotFound("there is no task %.100q", id) }
