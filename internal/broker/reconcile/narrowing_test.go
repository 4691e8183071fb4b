package reconcile_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sort"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

// table is a side that offers buckets: the body hash of each uid.
type table map[string]string

func newTable(n int) table {
	t := make(table, n)
	for i := range n {
		t[fmt.Sprint(i)] = fmt.Sprintf("row128:%032x", i)
	}
	return t
}

// drifted has n faults: half changed, a quarter missing, a quarter extra.
func (t table) drifted(n int) table {
	drifted := maps.Clone(t)
	for i := range n {
		switch uid := fmt.Sprint(i); i % 4 {
		case 0:
			delete(drifted, uid)
		case 1:
			drifted["extra"+uid] = t[uid]
		default:
			drifted[uid] = "row128:ff"
		}
	}
	return drifted
}

type bucketed struct {
	key    uint32
	digest [2]uint64
	item   protocol.Item
}

// spool is a table in the order of its keys' hashes, as an agent keeps it.
type spool []bucketed

func (t table) spool() (s spool) {
	for uid, hash := range t {
		sum := sha256.Sum256([]byte(uid + "\n" + hash))
		digest := [2]uint64{binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:])}
		s = append(s, bucketed{uint32(xxhash.Sum64String(uid) >> 32), digest, protocol.Item{UID: protocol.Text(uid), BodyHash: hash}})
	}
	sort.Slice(s, func(i, j int) bool { return s[i].key < s[j].key })
	return s
}

func (s spool) bucket(bits int, prefix uint32) spool {
	from := func(prefix uint64) int {
		return sort.Search(len(s), func(i int) bool { return uint64(s[i].key) >= prefix<<(32-bits) })
	}
	return s[from(uint64(prefix)):from(uint64(prefix)+1)]
}

func (s spool) digest() []byte {
	var sum [2]uint64
	for _, row := range s {
		sum[0], sum[1] = sum[0]+row.digest[0], sum[1]+row.digest[1]
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, sum[0]), sum[1])
}

func (s spool) report() m {
	return m{"count": len(s), "body_hash": fmt.Sprintf("sum:%x", s.digest()), "buckets": "test"}
}

// answer does a digests, items or recheck task.
func (s spool) answer(task protocol.Task) protocol.Answer {
	a := protocol.Answer{TaskID: task.ID}
	switch b := task.Buckets; task.Kind {
	case protocol.TaskDigests:
		for i := range b.Len() << b.Split {
			child := b.Prefix(i>>b.Split)<<b.Split | uint32(i)&(1<<b.Split-1)
			a.Digests = append(a.Digests, s.bucket(b.Bits+b.Split, child).digest()...)
		}
	case protocol.TaskItems:
		if b == nil {
			b = &protocol.Buckets{Prefixes: make([]byte, 4)}
		}
		a.Items = []protocol.Item{}
		for i := range b.Len() {
			for _, row := range s.bucket(b.Bits, b.Prefix(i)) {
				if task.Bare {
					row.item.BodyHash = ""
				}
				a.Items = append(a.Items, row.item)
			}
		}
		a.Total = new(int64(len(a.Items)))
	default:
		a.Items = []protocol.Item{}
		for _, uid := range task.UIDs {
			for _, row := range s.bucket(32, uint32(xxhash.Sum64String(uid)>>32)) {
				if string(row.item.UID) == uid {
					a.Items = append(a.Items, row.item)
				}
			}
		}
	}
	return a
}

// traffic is what the source was asked for in one audit.
type traffic struct{ digestRounds, digests, items, rechecks, bareLists int }

// narrow audits two spools to the end.
func (l *link) narrow(ours, theirs spool, fields ...m) (cost traffic) {
	l.report(source, ours.report().with(fields...))
	l.report(target, theirs.report().with(fields...))
	for asked := true; asked; {
		asked = false
		for side, s := range map[protocol.Side]spool{source: ours, target: theirs} {
			for _, task := range l.tasks(side) {
				a := s.answer(task)
				post[m](l, "/reconcile/answers", m{"source_id": l.id, "side": side, "answers": []protocol.Answer{a}})
				switch asked = true; {
				case side == target:
				case task.Kind == protocol.TaskDigests:
					cost.digestRounds, cost.digests = cost.digestRounds+1, cost.digests+len(a.Digests)/protocol.DigestBytes
				case task.Kind == protocol.TaskItems:
					cost.items += len(a.Items)
					if task.Bare {
						cost.bareLists++
					}
				default:
					cost.rechecks++
				}
			}
		}
	}
	return cost
}

func TestNarrowing(t *testing.T) {
	ours := newTable(20_000)
	whole, drifted := ours.spool(), ours.drifted(4).spool()
	rules(t, map[string]func(*testing.T, *link){
		"only differing buckets are listed, and they decide the whole partition": func(t *testing.T, l *link) {
			cost := l.narrow(whole, drifted)
			require.Less(t, cost.items, 500)
			l.mustStand("missing 0 actualize", "extra extra1 decide", "body_mismatch 2 repair", "body_mismatch 3 repair")
			require.Zero(t, l.stored("presence"), "a narrowed list says nothing of what the target has")

			l.narrow(whole, ours.drifted(1).spool())
			l.mustStand("missing 0 actualize")
			require.Zero(t, l.stored("round_parts"))
		},
		"a small partition goes straight to lists": func(t *testing.T, l *link) {
			small := newTable(100)
			require.Equal(t, traffic{items: 100}, l.narrow(small.spool(), small.drifted(1).spool()))
		},
		"a side that offers no buckets, or others, is asked for plain lists": func(t *testing.T, l *link) {
			for _, offer := range []any{nil, "other"} {
				l.report(source, whole.report())
				l.report(target, drifted.report(), m{"buckets": offer})
				require.Nil(t, l.task(source, protocol.TaskItems).Buckets)
			}
		},
		"digests that explain nothing leave the partition_mismatch open": func(t *testing.T, l *link) {
			l.report(source, whole.report())
			l.report(target, drifted.report())
			for _, side := range []protocol.Side{source, target} {
				task := l.task(side, protocol.TaskDigests)
				digests := whole.answer(task).Digests
				require.Contains(t, l.refused(http.StatusUnprocessableEntity, answerPath(task), m{"digests": digests[16:]}), "digests")
				l.answer(task, m{"digests": digests})
			}
			l.mustStand("partition_mismatch - none")
			require.Empty(t, l.tasks(source))
		},
	})
}

func TestBareLists(t *testing.T) {
	const objects = 10_000
	offers := m{"confirm": true, "bare_lists": true}
	ours := newTable(objects)
	whole := ours.spool()
	mostlyDrifted := ours.drifted(objects * 95 / 100).spool()
	rules(t, map[string]func(*testing.T, *link){
		"they open and resolve what lists of hashes do": func(t *testing.T, l *link) {
			hashed := newLink(t, l.server)
			audits := []struct {
				theirs spool
				bare   int
			}{{mostlyDrifted, 1}, {ours.drifted(objects / 2).spool(), 0}, {mostlyDrifted, 1}, {whole, 0}}
			for n, audit := range audits {
				runID := run(fmt.Sprint(n))
				require.Equal(t, audit.bare, l.narrow(whole, audit.theirs, offers, runID).bareLists, "audit %d", n)
				require.Zero(t, hashed.narrow(whole, audit.theirs, confirm, runID).bareLists)
				require.Equal(t, hashed.everything(), l.everything(), "audit %d", n)
				require.Equal(t, hashed.partitions()[0].Compared, l.partitions()[0].Compared)
			}
			l.mustStand()
		},
		"a probe chooses them where every bucket differs": func(t *testing.T, l *link) {
			const many = 5 * objects
			large := newTable(many)
			for share, bare := range map[int]int{50: 0, 100: 1} {
				l := newLink(t, l.server)
				cost := l.narrow(large.spool(), large.drifted(many*share/100).spool(), offers)
				require.Equal(t, []int{bare, many}, []int{cost.bareLists, cost.items})
				require.EqualValues(t, many*share/100, l.partitions()[0].DiscrepanciesOpen)
				require.Zero(t, l.stored("round_parts")+l.stored("presence"))
			}
		},
		"they are not asked for where nothing is rechecked": func(t *testing.T, l *link) {
			require.Zero(t, l.narrow(whole, mostlyDrifted, m{"bare_lists": true}).bareLists)
			require.Len(t, l.found("limit", "10000"), objects*95/100)
		},
		"they prove nothing before the recheck": func(t *testing.T, l *link) {
			l.report(source, whole.report(), offers)
			l.report(target, mostlyDrifted.report(), offers)
			for len(l.tasks(source, "kind", "recheck")) == 0 {
				for side, s := range map[protocol.Side]spool{source: whole, target: mostlyDrifted} {
					answers := []protocol.Answer{s.answer(l.tasks(side)[0])}
					post[m](l, "/reconcile/answers", m{"source_id": l.id, "side": side, "answers": answers})
				}
			}
			require.Equal(t, protocol.StateNeedsItems, l.partitions()[0].State)
			l.mustStand("partition_mismatch - none")
			require.Greater(t, len(l.task(source, protocol.TaskRecheck).UIDs), objects*95/100)
		},
	})
}

var confirm = m{"confirm": true}

// recheck plays one pass. Each side's items are given as uid, body hash and stamp in turn.
func (l *link) recheck(asked []string, ours, theirs []string) protocol.Partition {
	l.t.Helper()
	items := func(given []string) []m {
		items := []m{}
		for it := range slices.Chunk(given, 3) {
			items = append(items, m{"uid": it[0], "body_hash": "x:" + it[1], "stamp": it[2], "label": "Order " + it[0]})
		}
		return items
	}
	require.Empty(l.t, l.tasks(target), "the source goes first")
	task := l.task(source, protocol.TaskRecheck)
	require.Equal(l.t, asked, task.UIDs)
	l.answer(task, m{"position": "0/16", "items": items(ours)})
	task = l.task(target, protocol.TaskRecheck)
	require.Equal(l.t, []any{asked, "0/16"}, []any{task.UIDs, task.Position})
	return l.answer(task, m{"items": items(theirs)})
}

func TestConfirming(t *testing.T) {
	rules(t, map[string]func(*testing.T, *link){
		"it takes both sides": func(t *testing.T, l *link) {
			l.report(source, hashed("a", "x:1"), confirm)
			l.report(target, empty)
			l.mustStand("missing a actualize")
		},
		"one pass decides, and its items replace the listed ones": func(t *testing.T, l *link) {
			l.report(source, m{"count": 3}, confirm)
			l.report(target, hashed("same", "x:1", "gone", "x:1"), confirm)
			l.list(source, hashed("same", "x:1", "late", "x:1", "wrong", "x:1")["items"].([]m))
			l.mustStand("partition_mismatch - none")
			l.recheck([]string{"gone", "late", "wrong"}, []string{"late", "1", "", "wrong", "2", ""}, []string{"late", "1", "", "wrong", "3", ""})
			l.mustStand("body_mismatch wrong repair")
			require.Equal(t, []string{"Order wrong", "x:2"}, []string{*l.one().Label, *l.one().Details.Source.BodyHash})
		},
		"a live target's faults must stand still, or never reach it": func(t *testing.T, l *link) {
			l.report(source, hashed("busy", "x:0", "old", "x:0"))
			l.report(target, hashed("busy", "x:f", "old", "x:f"))
			l.report(source, hashed("busy", "x:0", "late", "x:0", "still", "x:0", "unfed", "x:0", "new", "x:0"), confirm)
			l.report(target, empty, confirm, m{"live": true})
			var p protocol.Partition
			for pass := range 5 {
				n, asked := fmt.Sprint(pass), []string{"busy", "new", "unfed"}
				ours := []string{"busy", "a" + n, "", "new", "a", n, "unfed", n, ""}
				theirs := []string{"busy", "b" + n, "", "new", "b", n}
				if pass < 2 {
					asked, ours = []string{"busy", "late", "new", "still", "unfed"}, append(ours, "late", "1", "", "still", "1", "")
					theirs = append(theirs, "late", n, "")
				}
				l.recheck(asked, ours, theirs)
			}
			for pass := range 5 {
				p = l.recheck([]string{"unfed"}, []string{"unfed", fmt.Sprint(5 + pass), ""}, nil)
			}
			require.EqualValues(t, 2, p.InFlight)
			l.mustStand("missing still actualize", "missing unfed actualize", "body_mismatch busy repair")
			require.EqualValues(t, 1, l.one("source_uid", "busy").TimesSeen, "what is in flight is neither seen nor resolved")
		},
		"an object that comes and goes is not missing, and a busy one that has arrived is no longer": func(t *testing.T, l *link) {
			l.report(source, hashed("busy", "x:0"))
			l.report(target, empty)
			l.report(source, hashed("busy", "x:0", "flickering", "x:0"), confirm)
			l.report(target, hashed("busy", "x:f"), confirm, m{"live": true})
			for pass := range 5 {
				n := fmt.Sprint(pass)
				l.recheck([]string{"busy", "flickering"}, []string{"busy", "a" + n, "", "flickering", "1", n}, []string{"busy", "b" + n, ""})
			}
			require.EqualValues(t, 1, l.recheck([]string{"flickering"}, nil, nil).InFlight)
			l.mustStand()
		},
		"a recheck is never taken for empty": func(t *testing.T, l *link) {
			l.report(source, hashed("a", "x:1"), confirm)
			l.report(target, empty, confirm)
			path := answerPath(l.task(source, protocol.TaskRecheck))
			for name, bad := range map[string]any{"items is required": nil, "body_hash": []m{{"uid": "a"}}, `"b"`: hashed("b", "x:1")["items"]} {
				require.Contains(t, l.refused(http.StatusUnprocessableEntity, path, m{"items": bad}), name)
			}
		},
		"many uids come as several tasks": func(t *testing.T, l *link) {
			require.Equal(t, 2, l.narrow(newTable(protocol.MaxRecheckUIDs+1).spool(), nil, confirm).rechecks)
			require.EqualValues(t, protocol.MaxRecheckUIDs+1, l.status().DiscrepanciesOpen)
		},
	})
}
