package protocol

import "time"

// Retention says how long the broker keeps what is finished. Open discrepancies, decisions and
// publications are never subject to it. A zero duration keeps nothing that is finished.
type Retention struct {
	// Bodies is for users' data: the bodies of ended packets and of field-level diffs.
	Bodies time.Duration
	// History is for the rest: ended packets, resolved discrepancies, logs and caches.
	History time.Duration
}
