package connector

import "errors"

// Capabilities say what a connector can do besides reading. A caller asks before it begins, so that a run which cannot
// succeed is refused before it has read or queued anything.
type Capabilities struct {
	// Writing says that Database.Writer may be called. Without it, WhyReadOnly tells the user why not, and what to do.
	Writing     bool
	WhyReadOnly string

	// AtomicBatches says that Writer.Apply writes all that it reports or nothing, whenever it is stopped.
	AtomicBatches bool

	// Journaling says that the writer keeps WriteOptions.Journal, and can read and write a View.Whole.
	Journaling bool

	// Paging says that Snapshot.Pager is not nil, which an incremental load needs of its source.
	Paging bool

	// Positions says that Snapshot.Position and Database.Await can tell how far replication has come.
	Positions bool
}

// CheckRepair returns why the database cannot be the target of a repair, or nil.
func (c Capabilities) CheckRepair() error {
	switch {
	case !c.Writing:
		return errors.New(c.WhyReadOnly)
	case !c.AtomicBatches:
		return errors.New("this kind of database cannot undo a batch that fails halfway, so it is not repaired")
	}
	return nil
}
