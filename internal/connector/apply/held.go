package apply

import (
	"slices"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// maxHeldBytes bounds the stored rows that a batch holds. A delete is a few bytes on the wire, whatever its row weighs.
const maxHeldBytes = 32 << 20

// heldRows counts the stored rows that a batch keeps in memory until it ends.
type heldRows struct {
	bounded bool
	rows    int
	bytes   int
}

// divisible says that the changes could be written in several transactions, which those of one group cannot.
func divisible(changes []connector.Change) bool {
	group := changes[0].Group
	return slices.ContainsFunc(changes[1:], func(c connector.Change) bool { return group == "" || c.Group != group })
}

// add counts a row, and returns false if there is no room for it.
func (h *heldRows) add(values []row.Value) bool {
	for _, value := range values {
		h.bytes += len(value.Text)
	}
	if h.isFull() {
		return false
	}
	h.rows++
	return true
}

func (h *heldRows) isFull() bool { return h.bounded && h.bytes > maxHeldBytes }

// check fails once a row has been left out, since the batch would take that row for absent.
func (h *heldRows) check() error {
	if h.isFull() {
		return &connector.TooWideError{Fit: h.rows}
	}
	return nil
}
