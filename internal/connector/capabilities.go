package connector

import "errors"

// Capabilities say what a connector can do besides reading. A caller asks before it begins, so that a run which cannot
// succeed is refused before it has read or queued anything.
type Capabilities struct {
	// Writing says that Database.Writer may be called.
	Writing bool

	// WhyReadOnly tells the user why CheckRepair refuses, and what to do.
	WhyReadOnly string

	// AtomicBatches says that Writer.Apply writes all that it reports or nothing, whenever it is stopped.
	// Without it, writing takes Permits.NonAtomic.
	AtomicBatches bool

	// Journaling says that the writer keeps WriteOptions.Journal, and can read and write a View.Whole.
	Journaling bool

	// Paging says that Snapshot.Pager is not nil, which an incremental load needs of its source.
	Paging bool

	// Ranges says that Snapshot.Scan heeds a filter's numbers, and View.ScanLimit.
	Ranges bool

	// Positions says that Snapshot.Position and Database.Await can tell how far replication has come.
	Positions bool
}

// Permits are the risks that a user has accepted by a flag.
type Permits struct {
	// NonAtomic allows writing to a database that cannot roll a batch back.
	NonAtomic bool

	// Posting allows documents to be posted and unposted. See Table.Posted.
	Posting bool
}

// CheckRepair returns why the database cannot be the target of a repair, or nil.
func (c Capabilities) CheckRepair(permits Permits) error {
	if !c.Writing || !c.AtomicBatches && !permits.NonAtomic {
		return errors.New(c.WhyReadOnly)
	}
	return nil
}
