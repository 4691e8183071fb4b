package reconcile_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

// A shop's day has 1,240 orders at the source and 1,238 in the warehouse, one of them out of date.
func TestTwoMissingOrdersAndAStaleOne(t *testing.T) {
	t.Parallel()
	l := newLink(t, brokertest.Start(t))
	ours := rows{}
	for n := range 1240 {
		ours[fmt.Sprintf("order-%04d", n)] = fmt.Sprint(172345 + n)
	}
	theirs := maps.Clone(ours)
	delete(theirs, "order-0100")
	delete(theirs, "order-0900")
	theirs["order-0000"] = "172340"

	l.report(source, m{"count": 1240, "uid_hash": "sha256:aa", "version_hash": "sha256:bb", "versioning_enabled": true})
	p := l.report(target, m{"count": 1238, "uid_hash": "sha256:cc", "version_hash": "sha256:dd", "versioning_enabled": true})
	require.Equal(t, protocol.StateNeedsItems, p.State)
	require.Equal(t, []protocol.Side{source, target}, p.WaitingFor)
	l.mustStand("partition_mismatch - none")

	l.list(source, ours.items())
	p = l.list(target, theirs.items())
	require.Equal(t, protocol.StateMismatch, p.State)
	require.EqualValues(t, 3, p.DiscrepanciesOpen)
	l.mustStand("missing order-0100 actualize", "missing order-0900 actualize", "version_mismatch order-0000 repair")
	stale := l.one("kind", "version_mismatch").Details
	require.Equal(t, []string{"172345", "172340"}, []string{*stale.Source.Version, *stale.Target.Version})
}

// hashed lists uids with their body hashes, given in turn.
func hashed(uidsAndHashes ...string) m {
	items := []m{}
	for pair := range slices.Chunk(uidsAndHashes, 2) {
		items = append(items, m{"uid": pair[0], "body_hash": pair[1]})
	}
	return m{"count": len(items), "items": items}
}

func TestComparing(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"a hash counts when both have it, and versions when both enable them": func(t *testing.T, l *link) {
			l.report(source, m{"count": 1, "uid_hash": "x:AB CD", "body_hash": "x:01", "version_hash": "x:01", "versioning_enabled": true})
			p := l.report(target, m{"count": 1, "uid_hash": "x:abcd", "version_hash": "x:02"})
			require.Equal(t, protocol.StateMatch, p.State)
			require.Equal(t, []string{"count", "uid_hash"}, p.Compared)
		},
		"the scheme counts, and so does case outside hexadecimal": func(t *testing.T, l *link) {
			for ours, theirs := range map[string]string{"md5:01": "sha1:01", "b64:Zm9v": "b64:zm9v"} {
				l.report(source, m{"count": 1, "uid_hash": ours})
				require.Equal(t, protocol.StateNeedsItems, l.report(target, m{"count": 1, "uid_hash": theirs}).State)
			}
		},
		"absent hashes are filled in from the items": func(t *testing.T, l *link) {
			standard := protocol.HashList([]protocol.Item{{UID: "a", BodyHash: "x:0a"}})
			l.report(source, hashed("a", "x:0A"))
			p := l.report(target, m{"count": 1, "uid_hash": standard.UID, "body_hash": standard.Body})
			require.Equal(t, protocol.StateMatch, p.State)
			require.Equal(t, []string{"count", "uid_hash", "body_hash"}, p.Compared)
		},
		"two lists overrule the hashes": func(t *testing.T, l *link) {
			l.report(source, hashed("a", "x:01"), m{"body_hash": "x:01"})
			require.Equal(t, protocol.StateMatch, l.report(target, hashed("a", "x:01"), m{"body_hash": "y:02"}).State)
			l.report(source, hashed("a", "x:01"), m{"body_hash": "x:01"})
			l.report(target, hashed("a", "x:02"), m{"body_hash": "x:01"})
			l.mustStand("body_mismatch a repair")
		},
		"only the lacking list is asked for": func(t *testing.T, l *link) {
			for _, given := range []m{empty, rows{"a": "1"}.listed()} {
				l.report(source, given)
				require.Equal(t, []protocol.Side{target}, l.report(target, m{"count": 2}).WaitingFor)
			}
		},
		"a differing hash that the lists lack stays open until one sees it": func(t *testing.T, l *link) {
			l.report(source, m{"count": 1, "body_hash": "x:01"})
			l.report(target, m{"count": 1, "body_hash": "x:02"})
			l.list(source, []m{{"uid": "a"}})
			l.list(target, []m{{"uid": "a"}})
			require.EqualValues(t, 1, l.one("kind", "partition_mismatch").TimesSeen)
			l.audit(rows{"a": "1"}, rows{"a": "1"})
			l.mustStand("partition_mismatch - none")
			l.both(m{"count": 1, "body_hash": "x:01"})
			l.mustStand()
		},
		"unlike schemes are one report_error": func(t *testing.T, l *link) {
			l.report(source, hashed("a", "md5:01", "b", "md5:02", "c", "md5:03"))
			l.report(target, hashed("a", "sha1:01", "b", "sha1:02"))
			l.mustStand("report_error - none", "missing c actualize")
			l.both(m{"count": 3})
			l.mustStand("report_error - none", "missing c actualize")
			l.both(hashed("a", "md5:01"))
			l.mustStand()
		},
		"a fault is resolved only by a comparison that could see it": func(t *testing.T, l *link) {
			item := func(uid, version, hash string) m { return m{"uid": uid, "version": version, "body_hash": hash} }
			versions := m{"versioning_enabled": true}
			l.report(source, versions, m{"count": 3, "items": []m{item("m", "1", "x:1"), item("v", "2", "x:1"), item("b", "1", "x:2")}})
			l.report(target, versions, m{"count": 2, "items": []m{item("v", "1", "x:1"), item("b", "1", "x:1")}})
			l.both(m{"count": 3})
			l.mustStand("missing m actualize", "version_mismatch v repair", "body_mismatch b repair")
			l.both(m{"count": 3, "uid_hash": "x:1", "version_hash": "x:1"})
			l.both(m{"count": 3, "items": []m{{"uid": "m"}, {"uid": "v"}, {"uid": "b"}}})
			l.mustStand("version_mismatch v repair", "body_mismatch b repair")
			l.both(m{"count": 3, "version_hash": "x:1"}, versions)
			l.mustStand("body_mismatch b repair")
			require.Equal(t, protocol.StateMatch, l.both(m{"count": 3, "body_hash": "x:1"}).State)
		},
		"equal versions do not hide a body that was never compared again": func(t *testing.T, l *link) {
			l.report(source, hashed("a", "x:01"))
			l.report(target, hashed("a", "x:02"))
			first := l.one()
			l.audit(rows{"a": "2"}, rows{"a": "1"})
			l.mustStand("version_mismatch a repair")
			l.audit(rows{"a": "2"}, rows{"a": "2"})
			require.Equal(t, first.ID, l.one("kind", "body_mismatch").ID)
		},
		"one fault is one discrepancy": func(t *testing.T, l *link) {
			l.report(source, m{"count": 1, "items": []m{{"uid": 42, "label": "Заказ ЗК-001"}}})
			l.report(target, empty)
			first := l.one("source_uid", "42")
			require.NotEmpty(t, first.RunID)
			l.audit(rows{"42": "1"}, rows{}, run("2"))
			l.audit(rows{"42": "1"}, rows{"42": "1"}, run("3"))
			require.Equal(t, protocol.ActionNone, l.one("status", "resolved").Action)
			l.audit(rows{"42": "1"}, rows{}, run("4"))

			last := l.detail(first.ID)
			require.Equal(t, []any{"4", int64(3), "Заказ ЗК-001", first.CreatedAt}, []any{last.RunID, last.TimesSeen, *last.Label, last.CreatedAt})
			var events []string
			for _, e := range last.History {
				events = append(events, e.Event+" "+e.RunID)
			}
			require.Equal(t, []string{"opened " + first.RunID, "resolved 3", "reopened 4"}, events)
		},
		"a duplicate is one fault of its side": func(t *testing.T, l *link) {
			l.report(source, hashed("a", "x:02"))
			l.report(target, hashed("a", "x:01", "a", "x:02", "a", "x:02"))
			require.Equal(t, target, l.one("kind", "duplicate").Details.Side)
			l.mustStand("duplicate a none")
			l.both(m{"count": 1, "uid_hash": "x:01"})
			l.mustStand()
		},
		"an equal hash cannot see a uid that both sides repeat": func(t *testing.T, l *link) {
			l.both(hashed("a", "x:01", "a", "x:01"))
			l.both(m{"count": 2, "uid_hash": "x:01"})
			l.mustStand("duplicate a none", "duplicate a none")
			l.both(hashed("a", "x:01"))
			l.mustStand()
		},
		"each broken reference stands until its side stops reporting it": func(t *testing.T, l *link) {
			broken := func(uid, ref string) m { return m{"uid": uid, "ref": m{"entity": "F", "uid": ref}} }
			l.report(source, m{"count": 1, "errors": []m{broken("a", "x")}})
			l.report(target, m{"count": 1, "errors": []m{broken("a", "x"), broken("a", "y"), broken("a", "y")}})
			l.mustStand("ref_broken a none", "ref_broken a actualize", "ref_broken a actualize")
			l.report(source, m{"count": 2})
			l.report(target, m{"count": 1, "errors": []m{broken("a", "y")}})
			left := l.one("kind", "ref_broken")
			require.Equal(t, protocol.Details{Side: target, Ref: &protocol.ObjectKey{Entity: "F", UID: "y"}}, left.Details)
			require.EqualValues(t, 2, left.TimesSeen)
		},
	})
}

func TestWhatReplicationLearns(t *testing.T) {
	send := func(l *link, uid string, refs ...string) protocol.Packet {
		keys := []m{}
		for _, ref := range refs {
			keys = append(keys, m{"entity": "E", "uid": ref})
		}
		object := m{"entity": "E", "uid": uid, "body": m{}, "refs": keys}
		return post[protocol.Packet](l, "/packet", m{"source_id": l.id, "phase": "actualization", "objects": []m{object}})
	}
	rules(t, map[string]func(*testing.T, *link){
		"the target's lists say what it has, and faults unsay it": func(t *testing.T, l *link) {
			has := rows{"kept": "1", "lost": "1", "dangling": "1"}
			l.audit(has, has)
			l.audit(rows{"lost": "1"}, rows{}, in("other"))
			l.report(source, empty, in("third"))
			l.report(target, m{"count": 0, "errors": []m{{"uid": "o", "ref": m{"entity": "E", "uid": "dangling"}}}}, in("third"))
			send(l, "order", "kept", "lost", "dangling")
			var asked []any
			for _, missing := range all[m](l, "/missing") {
				asked = append(asked, missing["uid"])
			}
			require.ElementsMatch(t, []any{"lost", "dangling"}, asked)

			details := l.one("kind", "missing").Details
			require.Equal(t, []any{1, "E"}, []any{details.Depth, details.RequestedBy})
		},
		"an acknowledgement shows as the last delivery and resolves nothing": func(t *testing.T, l *link) {
			l.audit(rows{"a": "1"}, rows{})
			require.Nil(t, l.detail(l.one().ID).LastDelivery)
			send(l, "a")
			batch := get[m](l, "/export/next")
			post[m](l, "/export/ack", m{"batch_id": batch["batch_id"], "failures": []m{{"entity": "E", "uid": "a", "reason": "error", "message": "too long"}}})
			require.Equal(t, "too long", l.detail(l.one().ID).LastDelivery.Message)
		},
		"a missing root is an insert unless the source wins": func(t *testing.T, l *link) {
			l.audit(rows{"a": "1"}, rows{})
			for policy, mode := range map[string]string{"source_wins": "upsert", "manual": "insert", "target_wins": "insert"} {
				l.set(m{"conflict": policy})
				send(l, "a")
				batch := get[struct {
					BatchID string `json:"batch_id"`
					Objects []m
				}](l, "/export/next")
				require.Equal(t, mode, batch.Objects[0]["mode"], policy)
				require.Equal(t, http.StatusOK, l.server.Do(t, http.MethodPost, "/export/ack", m{"batch_id": batch.BatchID}).Status)
			}
		},
	})
}
