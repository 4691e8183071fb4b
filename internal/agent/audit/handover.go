package audit

import (
	"errors"

	"sverka/internal/agent/side"
)

var errHandover = errors.New("what the source handed over is malformed")

// handover is what the source's recheck tells the target's about the rows of one task. It travels sealed.
type handover struct {
	// Rows lets the target judge the rows under the rules. See verdict.go.
	Rows []byte

	// Explain lets it say in which columns they differ. See columns.go.
	Explain []byte

	// Gone lets it tell the marked rows that count as deleted. See marks.go.
	Gone []byte
}

// handOver returns the source's sealed handover for the questions of one task.
func (s *sideScan) handOver(table *tableScan, ofTask []*question) ([]byte, error) {
	h := handover{Explain: packColumnHashes(ofTask), Gone: packGone(table.pair, ofTask)}
	var err error
	if needsVerdict(table.pair.Source) {
		h.Rows, err = packExtracts(ofTask)
	}
	return h.seal(s.side.Sealer), err
}

// takeOver completes the target's questions of one task by the source's handover.
func (s *sideScan) takeOver(table *tableScan, ofTask []*question, sealed []byte) error {
	h, err := openHandover(s.side.Sealer, sealed)
	if err == nil && needsVerdict(table.pair.Target) {
		err = judge(table.pair.Target, ofTask, h.Rows)
	}
	takeGone(ofTask, h.Gone)
	nameColumns(table.pair.Source, ofTask, h.Explain)
	return err
}

// seal returns nil if there is nothing to tell.
func (h handover) seal(sealer *side.Sealer) []byte {
	if len(h.Rows)+len(h.Explain)+len(h.Gone) == 0 {
		return nil
	}
	return sealer.Seal(appendSized(appendSized(appendSized(nil, h.Rows), h.Explain), h.Gone))
}

func openHandover(sealer *side.Sealer, sealed []byte) (handover, error) {
	if len(sealed) == 0 {
		return handover{}, nil
	}
	message, err := sealer.Open(sealed)
	if err != nil {
		return handover{}, err
	}
	parts := splitSized(message)
	if len(parts) != 3 {
		return handover{}, errHandover
	}
	return handover{Rows: parts[0], Explain: parts[1], Gone: parts[2]}, nil
}
