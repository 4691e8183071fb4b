package reconcile

import (
	"context"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/reconcile/round"
	"sverka/internal/broker/reconcile/store"
	"sverka/internal/protocol"
)

// Answer takes the answer to one task. An exact repeat changes nothing.
func (s *Service) Answer(ctx context.Context, in protocol.Answer) (protocol.Partition, error) {
	if err := in.Validate(); err != nil {
		return protocol.Partition{}, err
	}
	answer, err := s.prepareAnswer(&in)
	if err != nil {
		return protocol.Partition{}, err
	}
	return onlyPartition(s.takeAnswers(ctx, byID(answer.task.link), []incomingAnswer{answer}))
}

// Answers takes answers to one side's tasks in their order, all or none.
func (s *Service) Answers(ctx context.Context, in protocol.Answers) (protocol.Partitions, error) {
	if err := in.Validate(); err != nil {
		return protocol.Partitions{}, err
	}
	answers := make([]incomingAnswer, len(in.Answers))
	for i := range in.Answers {
		answer, err := s.prepareAnswer(&in.Answers[i])
		if err != nil {
			return protocol.Partitions{}, err
		}
		if answer.task.side != in.Side {
			return protocol.Partitions{}, protocol.Forbidden("task %s was not given to the %s", answer.given.TaskID, in.Side)
		}
		answers[i] = answer
	}
	return s.takeAnswers(ctx, byKey(in.LinkKey), answers)
}

type incomingAnswer struct {
	task     taskID
	given    *protocol.Answer
	prepared *round.Answer
}

func (s *Service) prepareAnswer(given *protocol.Answer) (incomingAnswer, error) {
	task, err := parseTaskID(given.TaskID)
	if err != nil {
		return incomingAnswer{}, err
	}
	return incomingAnswer{task: task, given: given, prepared: round.PrepareAnswer(given, task.step, task.side, s.SliceItems)}, nil
}

func (s *Service) takeAnswers(ctx context.Context, ref linkRef, answers []incomingAnswer) (protocol.Partitions, error) {
	views, err := inTurn(ctx, s, ref, func(dbTx pgx.Tx) ([]protocol.Partition, error) {
		tx, err := lock(ctx, dbTx, ref)
		if err != nil {
			return nil, err
		}
		messages, err := answerMessages(ctx, tx, answers)
		if err != nil {
			return nil, err
		}
		return s.receiveAndSave(ctx, tx, messages)
	})
	return protocol.Partitions{Items: views}, err
}

func answerMessages(ctx context.Context, tx *store.Tx, answers []incomingAnswer) ([]message, error) {
	partitionIDs := make([]int32, len(answers))
	for i, answer := range answers {
		partitionIDs[i] = answer.task.partition
	}
	if err := tx.Partitions.Load(ctx, partitionIDs); err != nil {
		return nil, err
	}
	messages := make([]message, len(answers))
	for i, answer := range answers {
		id := answer.task
		p := tx.Partitions.Get(id.partition)
		if p == nil || id.link != tx.Link.ID || !tx.Parts.IsEarlier(id.step) {
			return nil, noTask(answer.given.TaskID)
		}
		tx.Activity.Hear(id.side)
		messages[i] = message{partition: p, receive: func(in round.Input) (round.Result, error) {
			result, err := round.TakeAnswer(p.State, answer.prepared, in)
			if id.side == protocol.Target && result.WholeList {
				tx.Presence.AddList(p, answer.given.Items)
			}
			tx.Bodies.Add(p, id.side, result.Bodies)
			return result, err
		}}
		if task, open := p.State.OpenTask(id.step, id.side, tx.Clock); open && task.NamesUIDs() {
			messages[i].question = task.Question
		}
	}
	return messages, nil
}
