package audit

import (
	"cmp"
	"slices"
	"strings"

	"sverka/internal/agent/digest"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// question is one uid of a recheck task, with the rows that answer for it. A table that does not enforce the key may
// have several.
type question struct {
	task *protocol.Task
	uid  string

	item       protocol.Item // of the row that stands for them all
	otherPlace *digest.Place // where that row lies, if not in the task's partition

	// For a table that needs verdicts: that row's extract and, on the target, the columns that are not within their tolerance.
	extract         []byte
	beyondTolerance []int

	columnHashes []byte // of that row; see columns.go

	// isMarked says that the row is marked for deletion, or its owner is. isGone says that the source lacks that one.
	isMarked bool
	isGone   bool

	sum    row.Sum // of all the rows
	unlike bool    // they are not all alike
}

// questions are those of some tasks. Two tasks ask about one uid when its row has moved between their partitions.
type questions struct {
	list []*question // in the tasks' order
	uids []string    // of sorted

	sorted []*question // by uid
	next   int         // where in sorted the latest search ended. Rows mostly come in that order
}

func newQuestions(tasks []protocol.Task) *questions {
	all := &questions{}
	for i := range tasks {
		ofTask := make([]question, len(tasks[i].UIDs))
		all.list = slices.Grow(all.list, len(ofTask))
		for j, uid := range tasks[i].UIDs {
			ofTask[j].task = &tasks[i]
			ofTask[j].uid = uid
			all.list = append(all.list, &ofTask[j])
		}
	}
	all.sorted = slices.Clone(all.list)
	slices.SortFunc(all.sorted, func(a, b *question) int { return strings.Compare(a.uid, b.uid) })
	all.uids = make([]string, len(all.sorted))
	for i, q := range all.sorted {
		all.uids[i] = q.uid
	}
	return all
}

// about returns the questions about a uid.
func (all *questions) about(uid string) []*question {
	first := all.next
	if first == len(all.uids) || all.uids[first] != uid {
		first, _ = slices.BinarySearch(all.uids, uid)
	}
	all.next = first
	for all.next < len(all.uids) && all.uids[all.next] == uid {
		all.next++
	}
	return all.sorted[first:all.next]
}

func (all *questions) otherPlaces() []digest.Place {
	var places []digest.Place
	for _, q := range all.list {
		if q.otherPlace != nil {
			places = append(places, *q.otherPlace)
		}
	}
	return places
}

func (q *question) found() bool { return q.item.UID != "" }

// consider takes one row with the question's uid. It prefers the rows of the task's own partition, and ends the same
// in whatever order the rows come.
func (q *question) consider(item protocol.Item, hash row.Hash, extract []byte, otherPlace *digest.Place) {
	isHere := otherPlace == nil
	hasOneHere := q.found() && q.otherPlace == nil
	switch {
	case hasOneHere && !isHere:
		return
	case !q.found() || isHere && !hasOneHere:
		*q = question{task: q.task, uid: q.uid, item: item, extract: extract, otherPlace: otherPlace}
	default:
		q.unlike = q.unlike || item.BodyHash != q.item.BodyHash
		sortsFirst := cmp.Or(cmp.Compare(item.BodyHash, q.item.BodyHash), cmp.Compare(item.Stamp, q.item.Stamp)) < 0
		if sortsFirst {
			q.item = item
			q.otherPlace = otherPlace
		}
	}
	q.sum.Add(hash)
}

// answer returns the question's item, given which places the scan saw a row in.
func (q *question) answer(scanned map[digest.Place]bool) protocol.Item {
	item := q.item
	item.Elsewhere = q.otherPlace != nil && scanned[*q.otherPlace]
	item.Marked = q.isMarked && q.isGone && !item.Elsewhere && !item.Outside
	if q.unlike {
		item.BodyHash = q.sum.Hash().String() // one of them alone might equal the other side's row
	}
	return item
}
