package audit

import (
	"context"

	"sverka/internal/agent/side"
	"sverka/internal/protocol"
)

const (
	// answerBytes is about how much one call of answers carries.
	answerBytes = 4 << 20
	// itemBytes is what an item takes in memory beside its text.
	itemBytes = 128
)

// outbox gathers answers to tasks into few calls of bounded size.
type outbox struct {
	side    *side.Side
	answers []protocol.Answer
	bytes   int

	// background is nil unless a call need not be waited for.
	background *backgroundCalls
}

func (o *outbox) add(ctx context.Context, answer protocol.Answer) error {
	o.answers = append(o.answers, answer)
	o.bytes += len(answer.Digests) + len(answer.Handover)
	for i := range answer.Items {
		item := &answer.Items[i]
		o.bytes += itemBytes + len(item.UID) + len(item.BodyHash) + len(item.Label) + len(item.Version) + len(item.Columns)
	}
	for _, object := range answer.Objects {
		o.bytes += len(object.Body)
	}
	if o.bytes < answerBytes && len(o.answers) < protocol.MaxReports {
		return nil
	}
	return o.flush(ctx)
}

func (o *outbox) flush(ctx context.Context) error {
	answers := o.answers
	if len(answers) == 0 {
		return nil
	}
	o.answers = nil
	o.bytes = 0
	call := func() error { return o.side.Link.Answer(ctx, o.side.Name, answers) }
	if o.background == nil {
		return call()
	}
	o.background.start(call)
	return nil
}
