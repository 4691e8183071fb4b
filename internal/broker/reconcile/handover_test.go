package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestHandover(t *testing.T) {
	secret := []byte("sealed\x00\xff")
	begin := func(l *link) protocol.Task {
		l.report(source, hashed("far", "x:1", "near", "x:1", "twin", "x:1"), confirm)
		l.report(target, hashed("far", "x:2", "near", "x:2", "twin", "x:2"), confirm)
		return l.task(source, protocol.TaskRecheck)
	}
	item := func(uid, hash string, fields ...m) m { return m{"uid": uid, "body_hash": hash}.with(fields...) }
	ours := []m{item("far", "x:1"), item("near", "x:1"), item("twin", "x:1")}

	rules(t, map[string]func(*testing.T, *link){
		"the target's verdict counts, and the exact hash is kept": func(t *testing.T, l *link) {
			l.answer(begin(l), m{"items": ours, "handover": secret})
			task := l.task(target, protocol.TaskRecheck)
			require.Equal(t, secret, task.Handover)
			l.answer(task, m{"items": []m{item("far", "x:2"), item("near", "x:2", m{"verdict": "equal"}), item("twin", "x:1", m{"verdict": "differs"})}})
			l.mustStand("body_mismatch far repair", "body_mismatch twin repair")
			require.Equal(t, "x:2", *l.found()[0].Details.Target.BodyHash)
			require.Zero(t, l.stored("round_parts"))
		},
		"a verdict needs a handover, and only the source gives one": func(_ *testing.T, l *link) {
			task := begin(l)
			judged := []m{item("near", "x:2", m{"verdict": "equal"})}
			l.refused(http.StatusUnprocessableEntity, answerPath(task), m{"items": judged})
			l.answer(task, m{"items": ours})
			task = l.task(target, protocol.TaskRecheck)
			l.refused(http.StatusUnprocessableEntity, answerPath(task), m{"items": judged})
			l.refused(http.StatusUnprocessableEntity, answerPath(task), m{"items": ours, "handover": secret})
		},
	})
}
