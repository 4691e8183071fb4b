package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sverka/internal/agent"
	"sverka/internal/agent/schedule"
	"sverka/internal/client"
	"sverka/internal/display"
	"sverka/internal/server"
)

// linkAgent is one side of one link, ready to be served. It shares nothing with the others of its process.
type linkAgent struct {
	flags   *agentFlags
	address string
	broker  *server.Connection
	log     display.Log
}

// serveAgents returns when the context ends, or when the broker has refused every agent's token.
func serveAgents(ctx context.Context, agents []*linkAgent) error {
	if len(agents) == 1 {
		return agents[0].serve(ctx)
	}
	var running sync.WaitGroup
	for _, a := range agents {
		running.Go(func() {
			if err := a.serve(ctx); err != nil {
				a.log.Error("the link is not served until this process starts again", "error", err)
			}
		})
	}
	running.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return errors.New("no link is left to serve")
}

func (a *linkAgent) serve(ctx context.Context) error {
	c := client.New(a.broker.URL, a.broker.Token, a.broker.TLS)
	defer c.Close()
	f := a.flags
	return agent.Serve(ctx, f.side, c.Link(f.link), opener(f.db.url), f.Options, a.finished)
}

func (a *linkAgent) finished(result *agent.Result) {
	a.log.Result(result)
	if result.Record.Incremental { // a load compares nothing, so the last audit's report stays
		return
	}
	if err := a.flags.explain.writeReports(&result.Record); err != nil {
		a.log.Warn(err.Error())
	}
}

// describe is the agent's line for --check.
func (a *linkAgent) describe() string {
	f := a.flags
	work := "audits only"
	if f.Repair {
		work = "repairs"
	}
	line := fmt.Sprintf("%s: the %s, %s, through %s; %s", f.link, f.side, a.address, a.broker.URL, work)
	if f.Schedule != nil {
		line += "; the next audit is at " + f.Schedule.Cron.Next(time.Now()).Format(schedule.TimeLayout)
	}
	return line
}
