package connector

import "context"

// SequenceChecker is a Database in which a sequence can fall behind the rows that it numbers.
type SequenceChecker interface {
	// FaultySequences returns the sequences of a table that are not known to be past its rows. It moves none.
	FaultySequences(ctx context.Context, table *Table) ([]SequenceFault, error)
}

// SequenceFault is a sequence that would hand out a number which its column has already reached.
type SequenceFault struct {
	Sequence, Column string
	Next, Reached    string

	// Denied says that the user may not read the sequence. Next and Reached are then unset.
	Denied bool
}
