package agent

import (
	"strings"

	"sverka/internal/protocol"
)

// mark is the position of a packet, which the broker passes on unread with each batch. It names the session that read
// the rows, and the source's own position if the target needs one.
func mark(session, position string) string { return session + " " + position }

func parseMark(mark string) (session, position string) {
	session, position, _ = strings.Cut(mark, " ")
	return session, position
}

// disown refuses the whole of a batch that another session sent. A session begins by cancelling what the last one left,
// but a dead run's call may reach the broker after that, with deletes that nobody wants any more.
func disown(batch *protocol.Batch) protocol.Ack {
	ack := protocol.Ack{BatchID: batch.BatchID}
	for i := range batch.Objects {
		ack.Failures = append(ack.Failures, protocol.AckFailure{
			Entity: batch.Objects[i].Entity, UID: batch.Objects[i].UID,
			Reason: protocol.ReasonError, Message: "it was not sent by the run that is writing to the target now",
		})
	}
	return ack
}
