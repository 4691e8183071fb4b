package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"

	"sverka/internal/agent/body"
	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// shownBytes is how much of each end of a long value is uploaded for people to look at.
const shownBytes = 4 << 10

// UploadCopies gives the broker this side's copies of the rows for which somebody wants a field-level diff, now or
// within wait. It leaves alone the requests for tables that this side does not serve, and reports whether it answered any.
func UploadCopies(ctx context.Context, from *side.Side, wait time.Duration) (answered bool, err error) {
	query := client.TaskQuery{Side: from.Name, Kinds: []protocol.TaskKind{protocol.TaskBodies}, Wait: wait}
	out := &outbox{side: from}
	for {
		tasks, err := from.Link.Tasks(ctx, query)
		if err != nil {
			return false, err
		}
		byTable := map[*pairing.Table][]protocol.Task{}
		for _, task := range tasks.Items {
			if table := from.Table(task.Entity); table != nil {
				byTable[table] = append(byTable[table], task)
				answered = true
			}
		}
		if err := uploadCopiesOfTables(ctx, from, byTable, out); err != nil {
			return false, err
		}
		// A conflict means that someone else has answered meanwhile.
		if err := out.flush(ctx); err != nil && protocol.StatusOf(err) != http.StatusConflict {
			return false, err
		}
		if tasks.NextCursor == nil {
			return answered, nil
		}
		query.Cursor = *tasks.NextCursor
		query.Wait = 0
	}
}

// uploadCopiesOfTables reads them all in one snapshot, since to begin one costs more the more tables there are.
func uploadCopiesOfTables(ctx context.Context, from *side.Side, byTable map[*pairing.Table][]protocol.Task, out *outbox) error {
	if len(byTable) == 0 {
		return nil
	}
	return from.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		for table, tasks := range byTable {
			if err := uploadCopiesOf(ctx, from, snapshot, table, tasks, out); err != nil {
				return err
			}
		}
		return nil
	})
}

func uploadCopiesOf(ctx context.Context, from *side.Side, snapshot connector.Snapshot, table *pairing.Table, tasks []protocol.Task, out *outbox) error {
	var uids []string
	for _, task := range tasks {
		uids = append(uids, task.UIDs...)
	}
	codec := body.NewCodec(table)
	copies := map[string][]byte{}
	err := from.Lookup(ctx, snapshot, table, uids, func(uid string, r connector.Row) error {
		copies[uid] = codec.Encode(shown(table.View(from.Name), r.Values))
		return nil
	})
	if err != nil {
		return err
	}
	for _, task := range tasks {
		answer := protocol.Answer{TaskID: task.ID, Objects: []protocol.ObjectBody{}}
		for _, uid := range task.UIDs {
			if encoded, ok := copies[uid]; ok {
				answer.Objects = append(answer.Objects, protocol.ObjectBody{UID: protocol.Text(uid), Body: encoded})
			}
		}
		if err := out.add(ctx, answer); err != nil {
			return err
		}
	}
	return nil
}

// shown spells values canonically, so that a diff shows what the audit saw and not 12.5 against 12.50.
func shown(view *connector.View, values []row.Value) []row.Value {
	canonical := make([]row.Value, len(values))
	for i, value := range values {
		canonical[i] = view.Compared(i, value)
		canonical[i].Text = abridged(canonical[i].Text)
	}
	return canonical
}

// abridged replaces the middle of a long text by its length and digest, so that a difference there still shows.
func abridged(text string) string {
	if len(text) <= 2*shownBytes {
		return text
	}
	from := shownBytes
	to := len(text) - shownBytes
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	sum := sha256.Sum256([]byte(text[from:to]))
	return fmt.Sprintf("%s… (%d bytes, sha256 %x…) …%s", text[:from], to-from, sum[:8], text[to:])
}
