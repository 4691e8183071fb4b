package audit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"sverka/internal/agent/digest"
	"sverka/internal/agent/side"
	"sverka/internal/connector"
	"sverka/internal/protocol"
	"sverka/internal/row"
)

// answerRechecks reads the differing rows again, in a fresh snapshot, since the two scans did not see the same moment.
// The broker asks the source first. The target then lets the rows in flight arrive before it reads.
func (s *sideScan) answerRechecks(ctx context.Context, tasks tasksByTable, out *outbox) error {
	if len(tasks) == 0 {
		return nil
	}
	if s.side.MayLag() {
		if err := s.side.CatchUp(ctx, tasks.positions()); err != nil {
			return err
		}
	}
	err := s.side.InSnapshot(ctx, func(snapshot connector.Snapshot) error {
		position, err := s.side.Position(ctx, snapshot)
		if err != nil {
			return err
		}
		for table, ofTable := range tasks {
			if err := s.answerRechecksOf(ctx, snapshot, position, table, ofTable, out); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, errReadAgain) {
		return side.Sleep(ctx, lossPause) // the tasks that are left will be listed again
	}
	return err
}

var errReadAgain = errors.New("the rechecks need a new snapshot")

// answerRechecksOf keeps a failed lookup as the table's error. Its tasks stay open, and are given up when listed again.
func (s *sideScan) answerRechecksOf(ctx context.Context, snapshot connector.Snapshot, position string, table *tableScan, tasks []protocol.Task, out *outbox) error {
	for _, some := range splitRechecks(table, tasks) {
		answers, err := s.recheck(ctx, snapshot, table, some)
		if s.mayReadAgain(table, err) {
			return errReadAgain
		}
		if err != nil {
			table.err = err
			return context.Cause(ctx)
		}
		table.losses = 0
		for _, answer := range answers {
			answer.Position = position
			if err := out.add(ctx, answer); err != nil {
				return err
			}
		}
	}
	return nil
}

// positions returns, each once, the source's positions that the tasks carry.
func (t tasksByTable) positions() []string {
	var positions []string
	for _, tasks := range t {
		for _, task := range tasks {
			positions = append(positions, task.Position)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

func splitRechecks(table *tableScan, tasks []protocol.Task) [][]protocol.Task {
	limit := protocol.MaxRecheckUIDs
	if len(table.pair.Source.Key) == 0 {
		limit = math.MaxInt // each lookup reads such a table whole, and a page of tasks holds few of its long uids
	}
	return splitBySize(tasks, func(task protocol.Task) int { return len(task.UIDs) }, limit)
}

// recheck returns the answers to some tasks, with an item for each asked row as it is now.
//
// A row that lies in another partition is marked as such only if the scan counted it there. One that has moved since,
// or lies in a partition that is not audited, has nobody else to answer for it, and would otherwise pass for absent.
func (s *sideScan) recheck(ctx context.Context, snapshot connector.Snapshot, table *tableScan, tasks []protocol.Task) ([]protocol.Answer, error) {
	asked := newQuestions(tasks)
	if err := s.findRows(ctx, snapshot, table, asked); err != nil {
		return nil, err
	}
	if err := s.findOthersRows(ctx, snapshot, table, asked); err != nil {
		return nil, err
	}
	if err := s.findOwners(ctx, snapshot, table, asked); err != nil {
		return nil, err
	}
	scanned, err := table.digester.Saw(ctx, asked.otherPlaces())
	if err != nil {
		return nil, err
	}

	answers := make([]protocol.Answer, len(tasks))
	rest := asked.list
	for i, task := range tasks {
		ofTask := rest[:len(task.UIDs)]
		rest = rest[len(task.UIDs):]
		answer := protocol.Answer{TaskID: task.ID, Items: make([]protocol.Item, 0, len(ofTask))}
		if s.side.Name == protocol.Source {
			answer.Handover, err = s.handOver(table, ofTask)
		} else {
			err = s.takeOver(table, ofTask, task.Handover)
		}
		if err != nil {
			return nil, err
		}
		for _, q := range ofTask {
			if q.found() {
				answer.Items = append(answer.Items, q.answer(scanned))
			}
		}
		answers[i] = answer
	}
	return answers, nil
}

// findRows gives the questions this side's own rows. Their items carry the exact hash, which a repair's if_match checks.
func (s *sideScan) findRows(ctx context.Context, snapshot connector.Snapshot, table *tableScan, asked *questions) error {
	pair := table.pair
	view := pair.View(s.side.Name)
	needsExtract := needsVerdict(view)
	hashed := hashedColumns(view)
	comparer := connector.NewComparer(view, nil)
	var partitionID []byte
	take := func(ofUID []*question, b *row.Builder, r connector.Row) {
		normal, _ := comparer.Forms(b)
		hash := normal.Hash()
		var extract []byte
		if needsExtract {
			extract = extractOf(view, normal)
			hash = view.Hash(r.Values)
		}
		item := protocol.Item{
			UID:      protocol.Text(ofUID[0].uid),
			BodyHash: hash.String(),
			Version:  protocol.Text(pair.VersionOf(b)),
			Label:    pair.LabelOf(b),
			Stamp:    r.Stamp,
			Outside:  r.Outside,
		}
		partitionID = pair.AppendPartition(partitionID[:0], normal)
		for _, q := range ofUID {
			var otherPlace *digest.Place
			if string(partitionID) != q.task.PartitionID && table.partitions[string(partitionID)] != nil {
				otherPlace = &digest.Place{Partition: string(partitionID), Key: string(digest.AppendKey(nil, normal, view.Key))}
			}
			q.consider(item, hash, extract, otherPlace)
			if q.item == item {
				q.columnHashes = hashColumns(normal, hashed)
				q.isMarked = r.Marked
			}
		}
	}

	left, err := s.scanStretches(ctx, snapshot, table, asked, take)
	if err != nil {
		return err
	}
	var b row.Builder
	return s.side.Lookup(ctx, snapshot, pair, left, func(uid string, r connector.Row) error {
		view.Build(&b, r.Values)
		take(asked.about(uid), &b, r)
		return nil
	})
}

// findOthersRows answers, where the broker asks for that, the questions whose uid only rows outside the filter have.
// Such a row proves nothing about the copy, but it tells a difference that the filter hides from one that is gone.
func (s *sideScan) findOthersRows(ctx context.Context, snapshot connector.Snapshot, table *tableScan, asked *questions) error {
	unfiltered := *table.pair.View(s.side.Name)
	if unfiltered.OwnWhere() == "" {
		return nil
	}
	unfiltered.Where = ""
	var uids []string
	for _, q := range asked.sorted {
		if q.task.Foreign && !q.found() {
			uids = append(uids, q.uid)
		}
	}
	err := connector.Lookup(ctx, snapshot, &unfiltered, uids, func(uid string, r connector.Row) error {
		hash := unfiltered.Hash(r.Values)
		for _, q := range asked.about(uid) {
			q.consider(protocol.Item{UID: protocol.Text(uid), BodyHash: hash.String(), Foreign: true}, hash, nil, nil)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("look up rows of %s outside the filter on the %s: %w", table.pair.Entity, s.side.Name, err)
	}
	return nil
}
