package demo

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"sverka/internal/agent"
	"sverka/internal/protocol"
)

// startAgents runs a source and a target agent for each copy, each with a token of its own side and link.
// It returns when they have finished their first audits.
func (s *story) startAgents(ctx context.Context, agents *errgroup.Group) error {
	for _, target := range []string{warehouse, reporting} {
		options, err := s.complete(agent.Options{Repair: true}, target)
		if err != nil {
			return err
		}
		audited, first := context.WithCancel(ctx)
		report := func(result *agent.Result) {
			first()
			s.announce(result)
		}
		for side, database := range map[protocol.Side]string{protocol.Source: headOffice, protocol.Target: target} {
			grant := protocol.Grant{Roles: protocol.Roles{protocol.Role(side)}, SourceID: headOffice, TargetID: target}
			c, err := s.as(ctx, fmt.Sprintf("%s-%s-agent", target, side), grant)
			if err != nil {
				first()
				return err
			}
			own := options
			if side == protocol.Target {
				own.SourceAddress = "" // its heartbeat names its own database
			}
			agents.Go(func() error {
				return agent.Serve(ctx, side, c.Link(linkTo(target)), s.opener(database), own, report)
			})
		}
		<-audited.Done()
	}
	return ctx.Err()
}

// announce shows on the terminal that a decision has been carried out.
func (s *story) announce(result *agent.Result) {
	if result.Applied > 0 {
		fmt.Fprintf(s.Out, "%s  rows written to %s: %d\n", time.Now().Format(time.TimeOnly), result.TargetID, result.Applied)
	}
}
