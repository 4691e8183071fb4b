package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// rechecked is an item of a recheck, with the flags that are set on it.
func rechecked(uid, hash string, flags ...string) m {
	item := m{"uid": uid, "body_hash": "x:" + hash}
	for _, flag := range flags {
		item[flag] = true
	}
	return item
}

// answerRecheck plays one pass with these items.
func (l *link) answerRecheck(ours, theirs []m) {
	l.t.Helper()
	l.answer(l.task(source, protocol.TaskRecheck), m{"items": append([]m{}, ours...)})
	l.answer(l.task(target, protocol.TaskRecheck), m{"items": append([]m{}, theirs...)})
}

func (l *link) summary() protocol.EntitySummary {
	l.t.Helper()
	return get[protocol.Summary](l, "/reconcile/summary").Items[0]
}

func filter(name string) m { return m{"filter": name, "confirm": true} }

// findThree opens a changed, a missing and an extra.
func (l *link) findThree(fields ...m) {
	l.t.Helper()
	l.report(source, hashed("changed", "x:1", "missing", "x:1").with(fields...))
	l.report(target, hashed("changed", "x:2", "extra", "x:1").with(fields...))
	if len(l.tasks(source)) > 0 {
		l.answerRecheck([]m{rechecked("changed", "1"), rechecked("missing", "1")}, []m{rechecked("changed", "2"), rechecked("extra", "1")})
	}
}

func TestFilters(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"what a new filter leaves out stays open until a comparison reads it": func(t *testing.T, l *link) {
			l.findThree()
			l.both(hashed("same", "x:1"), filter("narrow"))
			task := l.task(source, protocol.TaskRecheck)
			require.Equal(t, []string{"changed", "extra", "missing"}, task.UIDs)
			require.True(t, task.Foreign)
			l.answerRecheck(
				[]m{rechecked("changed", "1", "outside"), rechecked("missing", "1", "outside")},
				[]m{rechecked("changed", "1", "outside"), rechecked("extra", "1", "foreign")})
			l.mustStand("body_mismatch changed repair", "missing missing actualize", "extra extra decide")
			require.EqualValues(t, 3, protocol.Total(l.summary().Unread))
			require.True(t, l.one("source_uid", "extra").Details.Unread)

			l.findThree()
			require.Empty(t, l.summary().Unread)
		},
		"what the filter admits, or what is gone, is resolved": func(t *testing.T, l *link) {
			l.findThree()
			l.both(hashed("changed", "x:1"), filter("narrow"))
			l.answerRecheck([]m{rechecked("changed", "1")}, []m{rechecked("changed", "1")})
			l.mustStand()
		},
		"under the same filter, what was repaired out of it is resolved and what grew out of it is not": func(t *testing.T, l *link) {
			l.findThree(filter("recent"))
			l.both(empty, filter("recent"))
			l.answerRecheck(
				[]m{rechecked("changed", "1", "outside"), rechecked("missing", "1", "outside")},
				[]m{rechecked("changed", "1", "outside"), rechecked("extra", "7", "foreign")})
			l.mustStand("missing missing actualize")
		},
		"duplicates and broken references are left out too": func(t *testing.T, l *link) {
			broken := m{"errors": []m{{"uid": "child", "ref": m{"entity": "P", "uid": "1"}}}}
			l.report(source, hashed("twice", "x:1", "child", "x:1"))
			l.report(target, hashed("twice", "x:1", "twice", "x:1", "child", "x:1"), broken)
			for _, flags := range [][]string{{"outside"}, nil} {
				l.mustStand("duplicate twice none", "ref_broken child actualize")
				l.both(hashed("same", "x:1"), filter("narrow"))
				items := []m{rechecked("twice", "1", flags...), rechecked("child", "1", flags...)}
				l.answerRecheck(items, items)
			}
			l.mustStand()
		},
		"an unread extra is not deleted, and does not count to the limit": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete", "max_auto_delete": 1})
			l.findThree()
			l.report(source, hashed("same", "x:1"), filter("narrow"))
			l.report(target, hashed("same", "x:1", "new", "x:1"), filter("narrow"))
			l.answerRecheck(nil, []m{rechecked("new", "1"), rechecked("extra", "1", "outside")})
			l.mustStand("extra extra decide unread", "extra new delete")
			require.Equal(t, map[string]string{"extra": "unread"}, l.held(m{}, "-extra", "-new"))
		},
		"an object that only one filter admits differs, and another's object is absent": func(t *testing.T, l *link) {
			l.report(source, hashed("hidden", "x:1", "theirs", "x:1"), filter("live"))
			l.report(target, hashed("left", "x:1"), filter("live"))
			l.answerRecheck(
				[]m{rechecked("hidden", "1"), rechecked("theirs", "1"), rechecked("left", "1", "outside")},
				[]m{rechecked("hidden", "1", "outside"), rechecked("theirs", "1", "foreign"), rechecked("left", "1")})
			l.mustStand("body_mismatch hidden repair", "missing theirs actualize", "body_mismatch left repair")
			require.Equal(t, "outside the target's filter", l.one("source_uid", "hidden").Details.Message)
			require.Zero(t, l.summary().Unexplained)
		},
		"a filter needs a recheck": func(t *testing.T, l *link) {
			require.Contains(t, l.refused(http.StatusUnprocessableEntity, "/reconcile/report", l.body(source, empty, m{"filter": "f"})), "confirm")
		},
	})
}

func TestANewRuleIsTheCauseOfWhatItClears(t *testing.T) {
	causes := func(l *link) map[string][]string {
		l.both(hashed("changed", "x:3"), m{"rules": []string{"ignore a", "ignore b"}})
		found := map[string][]string{}
		for _, d := range l.found("status", "resolved") {
			history := l.detail(d.ID).History
			found[*d.SourceUID] = history[len(history)-1].Cause
		}
		return found
	}
	rules(t, map[string]func(*testing.T, *link){
		"of a conflict, but not of an absence": func(t *testing.T, l *link) {
			l.findThree(m{"rules": []string{"ignore a"}})
			require.Equal(t, map[string][]string{"changed": {"ignore b"}, "missing": nil, "extra": nil}, causes(l))
		},
		"after none at all": func(t *testing.T, l *link) {
			l.findThree(m{"rules": []string{}})
			require.Equal(t, []string{"ignore a", "ignore b"}, causes(l)["changed"])
		},
		"not where the earlier rules are unknown": func(t *testing.T, l *link) {
			l.findThree()
			require.Empty(t, causes(l)["changed"])
		},
	})
}

func TestWhatARecheckOverturns(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"counts that no fault explains are told": func(t *testing.T, l *link) {
			l.report(source, hashed("a", "x:1", "b", "x:1", "twice", "x:1", "twice", "x:1"), confirm)
			l.report(target, hashed("twice", "x:1"), confirm)
			l.answerRecheck([]m{rechecked("a", "1"), rechecked("b", "1")}, []m{rechecked("a", "1")})
			require.EqualValues(t, 1, l.summary().Unexplained)
			l.both(empty)
			require.Zero(t, l.summary().Unexplained)
		},
		"a source that has lost everything since its report guards the extras": func(t *testing.T, l *link) {
			l.set(m{"extra": "delete"})
			l.report(source, hashed("a", "x:1"), confirm)
			l.report(target, hashed("a", "x:2"), confirm)
			l.answerRecheck(nil, []m{rechecked("a", "2")})
			l.mustStand("extra a decide empty_source")
		},
	})
}
