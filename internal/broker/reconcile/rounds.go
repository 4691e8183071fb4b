package reconcile

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/protocol"
)

// Report takes one side's report, and compares it if the other side's is waiting.
func (s *Service) Report(ctx context.Context, r protocol.Report) (protocol.Partition, error) {
	if err := r.Validate(); err != nil {
		return protocol.Partition{}, err
	}
	return only(s.takeReports(ctx, []protocol.Report{r}))
}

// Reports takes reports in their order, all or none. Each answer shows its partition after the whole call.
func (s *Service) Reports(ctx context.Context, in protocol.Reports) (protocol.Partitions, error) {
	if err := in.Validate(); err != nil {
		return protocol.Partitions{}, err
	}
	return s.takeReports(ctx, in.Reports)
}

func only(partitions protocol.Partitions, err error) (protocol.Partition, error) {
	if err != nil {
		return protocol.Partition{}, err
	}
	return partitions.Items[0], nil
}

func (s *Service) takeReports(ctx context.Context, in []protocol.Report) (protocol.Partitions, error) {
	reports, places := make([]*report, len(in)), map[protocol.LinkKey][]int{}
	for i := range in {
		reports[i] = new(prepareReport(in[i]))
		places[in[i].Link()] = append(places[in[i].Link()], i)
	}
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (protocol.Partitions, error) {
		views, shares := protocol.Partitions{Items: make([]protocol.Partition, len(in))}, map[int64][]int{}
		// Two calls that create the same links must create them in the same order.
		for _, key := range slices.SortedFunc(maps.Keys(places), compareLinks) {
			link, err := links.Ensure(ctx, tx, key)
			if err != nil {
				return views, err
			}
			shares[link.ID] = places[key]
		}
		return views, eachLink(ctx, tx, shares, func(b *book, share []int) error {
			own := make([]*report, len(share))
			for i, place := range share {
				own[i] = reports[place]
			}
			after, err := b.takeReports(ctx, own)
			for i, view := range after {
				views.Items[share[i]] = view
			}
			return err
		})
	})
}

func compareLinks(a, b protocol.LinkKey) int {
	return strings.Compare(a.SourceID+"\x00"+a.TargetID, b.SourceID+"\x00"+b.TargetID)
}

func (b *book) takeReports(ctx context.Context, reports []*report) ([]protocol.Partition, error) {
	partitions, err := b.partitionsOf(ctx, reports)
	if err != nil {
		return nil, err
	}
	return b.play(ctx, partitions, func(i int) (progress, error) {
		p, r := partitions[i], reports[i]
		*b.heard.of(r.Side) = true
		step, err := p.receive(b.desk, r)
		if step != unchanged && r.Side == protocol.Target && r.failure == "" {
			b.sayPresent(p, r.Items)
		}
		return step, err
	})
}

// Answer takes the answer to one task. An exact repeat changes nothing.
func (s *Service) Answer(ctx context.Context, in protocol.Answer) (protocol.Partition, error) {
	if err := in.Validate(); err != nil {
		return protocol.Partition{}, err
	}
	a, err := prepareAnswer(in)
	if err != nil {
		return protocol.Partition{}, err
	}
	return only(s.takeAnswers(ctx, byID(a.task.link), []answer{a}))
}

// Answers takes answers to one side's tasks in their order, all or none.
func (s *Service) Answers(ctx context.Context, in protocol.Answers) (protocol.Partitions, error) {
	err := in.Validate()
	answers := make([]answer, len(in.Answers))
	for i := 0; i < len(answers) && err == nil; i++ {
		if answers[i], err = prepareAnswer(in.Answers[i]); err == nil && answers[i].task.side != in.Side {
			err = protocol.Forbidden("task %s was not given to the %s", answers[i].TaskID, in.Side)
		}
	}
	if err != nil {
		return protocol.Partitions{}, err
	}
	return s.takeAnswers(ctx, byKey(in.LinkKey), answers)
}

func (s *Service) takeAnswers(ctx context.Context, find finder, answers []answer) (protocol.Partitions, error) {
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (views protocol.Partitions, err error) {
		b, err := findBook(ctx, tx, find)
		if err != nil {
			return views, err
		}
		partitions, err := b.partitionsAsking(ctx, answers)
		if err != nil {
			return views, err
		}
		views.Items, err = b.play(ctx, partitions, func(i int) (progress, error) { return b.takeAnswer(partitions[i], &answers[i]) })
		return views, err
	})
}

// partitionsAsking gives the partition of each answer, and puts on the desk the uids that their tasks asked for.
func (b *book) partitionsAsking(ctx context.Context, answers []answer) ([]*partition, error) {
	ids := make([]int32, len(answers))
	for i, a := range answers {
		ids[i] = a.task.partition
	}
	if err := b.findPartitions(ctx, b.partitions, ids); err != nil {
		return nil, err
	}
	partitions := make([]*partition, len(answers))
	var questions []int64
	for i, a := range answers {
		if partitions[i] = b.partitions[a.task.partition]; partitions[i] == nil || a.task.link != b.link.ID || !b.desk.isStored(a.task.n) {
			return nil, noTask(a.TaskID)
		}
		if open := partitions[i].openAsk(b.clock, a.task); open != nil && open.namesUIDs() {
			questions = append(questions, open.Question)
		}
	}
	return partitions, b.desk.load(ctx, &b.linkView, questions)
}

func (b *book) takeAnswer(p *partition, a *answer) (progress, error) {
	*b.heard.of(a.task.side) = true
	if slices.Contains(p.Receipts, a.receipt) {
		return unchanged, nil
	}
	open := p.openAsk(b.clock, a.task)
	if open == nil {
		return unchanged, protocol.Conflict("task %s takes no answer: it has been answered, its round has ended or timed out, "+
			"or it asks for a report", a.TaskID)
	}
	if err := a.fits(open.Kind); err != nil {
		return unchanged, err
	}
	p.Receipts, p.dirty = append(p.Receipts, a.receipt), true
	if open.Kind == protocol.TaskBodies {
		return noted, b.takeBodies(p, *open, a.Objects)
	}
	if open.Kind == protocol.TaskItems && open.Side == protocol.Target && open.Question == 0 {
		b.sayPresent(p, a.Items)
	}
	return p.take(b.desk, open, a)
}
