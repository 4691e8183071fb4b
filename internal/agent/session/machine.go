package session

import "errors"

// A session goes like this. The source may repeat the middle part as often as it likes.
//
//	source's order           target's reply              both
//	--------------           --------------              ----
//	any, a new session   ->  its own catalog             pair the tables
//	sample               ->  its first rows, sealed      (only where there are tolerances)
//	audit                ->  "my reports are in"         scan, report, answer the broker's tasks
//	apply                                                the source sends packets; the target writes batches
//	wait, a new exchange ->  its catalog, read afresh    pair again
//	answer               ->  some rows, sealed           (to explain differences)
//	idle                                                 give copies of rows to the console
//
// Each order stops the target's work on the one before.

// ErrTakenOver ends a one-off run when a second has begun on its link.
var ErrTakenOver = errors.New("another run has taken over this link; let one finish before the next begins, or give each its own --source-id")

var (
	errOtherSource     = errors.New("the target's agent follows another source agent; run only one for a link")
	errTargetRestarted = errors.New("the target's agent has started again")
)

// exchange names one exchange of catalogs.
type exchange struct {
	session string
	number  int
}

func (g *Greeting) exchange() exchange { return exchange{session: g.Session, number: g.Exchange} }

// sourceState is what the source remembers of a session.
type sourceState struct {
	session string
	oneOff  bool

	// targetInstance is that of the target's first reply to this session, and empty before it.
	targetInstance string
}

// onReply reports whether a reply answers this session. An error ends the session.
func (s sourceState) onReply(reply *Reply) (ours bool, err error) {
	answered := s.targetInstance != ""
	switch {
	case reply.Greeting.Session != s.session && s.oneOff:
		return false, ErrTakenOver
	case reply.Greeting.Session != s.session && !answered:
		return false, nil // a late answer to an earlier session
	case reply.Greeting.Session != s.session:
		return false, errOtherSource
	case reply.Abandons, answered && reply.Instance != s.targetInstance:
		return false, errTargetRestarted
	default:
		return true, nil
	}
}

// targetState is what the target remembers between orders.
type targetState struct {
	// only is the one session of a one-off run. A long-running agent leaves it empty, and follows every session.
	only string

	// abandoned is a session that an earlier instance began. The source starts a new one on seeing this instance.
	abandoned string

	applies bool

	greeted exchange // the last that the target has answered with its catalog
	paired  exchange // the last by which it has paired the tables
}

// targetActions is what the target does about an order, in the order of the fields.
type targetActions struct {
	readCatalog bool

	// greet comes before pair, so that the source sees a mistake in the config too.
	greet bool
	pair  bool

	step Step
}

// onOrder says what to do about an order. An error ends the target half.
func (s targetState) onOrder(order *Order) (targetActions, error) {
	session := order.Greeting.Session
	if s.only != "" && session != s.only {
		return targetActions{}, ErrTakenOver
	}
	asked := order.Greeting.exchange()
	actions := targetActions{greet: asked != s.greeted, step: order.Step}

	// A one-off run has read its first catalog while connecting.
	actions.readCatalog = actions.greet && (s.only == "" || asked.number > 0)

	// The source gives StepWait before it reads its own catalog, so that both read at once. Its next order has the fresh one.
	actions.pair = asked != s.paired && order.Step != StepWait

	abandoned := session == s.abandoned && order.Step != StepIdle
	if abandoned || order.Step == StepApply && !s.applies {
		actions.step = StepWait
	}
	return actions, nil
}
