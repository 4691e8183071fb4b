package agent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"sverka/internal/client"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// shownBytes is how much of one value is uploaded for people to look at.
const shownBytes = 4 << 10

// answerBodies answers the requests for a field-level diff that wait now, or come within wait. It leaves alone those
// for tables that this side does not serve.
func (s *side) answerBodies(ctx context.Context, wait time.Duration) (answered bool, err error) {
	query := client.TaskQuery{Side: s.name, Kinds: []protocol.TaskKind{protocol.TaskBodies}, Wait: wait}
	out, codecs := &outbox{side: s}, bodyCodecs{}
	for {
		tasks, err := s.link.Tasks(ctx, query)
		if err != nil {
			return false, err
		}
		byTable := map[*pairing.Table][]protocol.Task{}
		for _, task := range tasks.Items {
			if t := s.paired(task.Entity); t != nil {
				byTable[t], answered = append(byTable[t], task), true
			}
		}
		for t, tasks := range byTable {
			if err := s.answerBodiesOf(ctx, t, codecs.of(t), tasks, out); err != nil {
				return false, err
			}
		}
		// A conflict means that someone else has answered meanwhile.
		if err := out.flush(ctx); err != nil && protocol.StatusOf(err) != http.StatusConflict {
			return false, err
		}
		if tasks.NextCursor == nil {
			return answered, nil
		}
		query.Cursor, query.Wait = *tasks.NextCursor, 0
	}
}

func (s *side) answerBodiesOf(ctx context.Context, t *pairing.Table, codec *bodyCodec, tasks []protocol.Task, out *outbox) error {
	var uids []string
	for _, task := range tasks {
		uids = append(uids, task.UIDs...)
	}
	bodies := map[string][]byte{}
	err := s.inSnapshot(ctx, func(snapshot connector.Snapshot) error {
		return s.lookup(ctx, snapshot, t, uids, func(uid string, r connector.Row) error {
			bodies[uid] = codec.encode(shown(t.View(s.name), r.Values))
			return nil
		})
	})
	if err != nil {
		return err
	}
	for _, task := range tasks {
		answer := protocol.Answer{TaskID: task.ID, Objects: []protocol.ObjectBody{}}
		for _, uid := range task.UIDs {
			if body, ok := bodies[uid]; ok {
				answer.Objects = append(answer.Objects, protocol.ObjectBody{UID: protocol.Text(uid), Body: body})
			}
		}
		if err := out.add(ctx, answer); err != nil {
			return err
		}
	}
	return nil
}

// shown spells values canonically, so that a diff shows what the audit saw and not 12.5 against 12.50.
// A long value ends in its length and digest, so that a difference past the cut still shows.
func shown(view *connector.View, values []row.Value) []row.Value {
	canonical := make([]row.Value, len(values))
	for i, value := range values {
		canonical[i] = row.Canonical(view.Columns[i].As, value)
		if text := canonical[i].Text; len(text) > shownBytes {
			sum := sha256.Sum256([]byte(text))
			canonical[i].Text = fmt.Sprintf("%s… (%d bytes, sha256 %x…)", strings.ToValidUTF8(text[:shownBytes], ""), len(text), sum[:8])
		}
	}
	return canonical
}
