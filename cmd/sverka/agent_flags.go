package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"sverka/internal/agent/schedule"
	"sverka/internal/connector/engines"
	"sverka/internal/display"
	"sverka/internal/protocol"
	"sverka/internal/server"
)

// agentFlags describe one side of one link. Each flag that addAgentFlags adds is also a key of the file of links.
type agentFlags struct {
	*sideFlags

	side        protocol.Side
	db          urlFlag
	incremental *incrementalFlags
	logs        *logFlags
	cronLine    string
	grace       time.Duration
}

func addAgentFlags(cmd *cobra.Command) *agentFlags {
	f := &agentFlags{sideFlags: addSideFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.side), "side", "", "the `SIDE` to serve: source or target")
	flags.Var(&f.db, "db", "`URL` of this side's database")
	flags.BoolVar(&f.Repair, "repair", false, "send rows (source) or write them (target); without it, only audit")
	flags.StringVar(&f.cronLine, "schedule", "", "on the source: audit only when this cron `LINE` says, such as \"CRON_TZ=Europe/Berlin 0 2 * * *\"")
	flags.DurationVar(&f.grace, "schedule-grace", 4*time.Hour, "how late a scheduled audit may begin, after a restart or a failure")
	f.incremental = addIncrementalFlags(flags, "on the source, with --repair: between audits, load the rows whose updated_at has moved")
	flags.DurationVar(&f.incremental.Every, "load-every", time.Minute, "the pause between loads, with --incremental")
	f.addWriteFlags(flags)
	f.addSchemaFlag(flags)
	f.logs = addLogFlags(flags)
	return f
}

// prepare checks the flags and reads their files. It connects to nothing.
func (f *agentFlags) prepare(ctx context.Context, logTo io.Writer) (*linkAgent, error) {
	if err := f.checkSide(); err != nil {
		return nil, err
	}
	address, err := engines.Identity(f.db.url)
	if err != nil {
		return nil, fmt.Errorf("--db: %w", err)
	}
	log, err := f.logs.open(logTo)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(f.incremental.into(&f.Options), f.complete(), f.completeJournal(f.db.url), f.completeSchedule(), f.link.Validate()); err != nil {
		return nil, err
	}
	if f.side != protocol.Source && f.explain.belongToSource(&f.Options) {
		return nil, errors.New("--report, --diff-out and --bodies belong to the source's agent")
	}
	broker, err := server.Connect(ctx, f.broker.Choice)
	if err != nil {
		return nil, err
	}
	if f.side == protocol.Source {
		f.SourceAddress = address
	} else {
		f.TargetAddress = address
	}
	f.URLSettings = urlSettings(f.db.url)
	progress := display.Log{Logger: log.With("link", f.link.String(), "side", f.side)}
	f.Progress = progress
	return &linkAgent{flags: f, address: address, broker: broker, log: progress}, nil
}

func (f *agentFlags) checkSide() error {
	if f.db.url == "" || f.broker.URL == "" || f.link.SourceID == "" {
		return errors.New("--db, --broker and --source-id are all required")
	}
	if err := f.side.Validate(); err != nil {
		return fmt.Errorf("--%w", err)
	}
	switch {
	case f.incremental.on && (f.side != protocol.Source || !f.Repair):
		return errors.New("--incremental belongs to the source's agent, and needs --repair")
	case f.Resume && f.side != protocol.Source:
		return errors.New("--resume belongs to the source's agent")
	case f.Schema && f.side != protocol.Source:
		return errors.New("--schema belongs to the source's agent")
	case f.cronLine != "" && f.side != protocol.Source:
		return errors.New("--schedule belongs to the source's agent")
	}
	return nil
}

func (f *agentFlags) completeSchedule() error {
	if f.cronLine == "" {
		return nil
	}
	times, err := schedule.ParseCron(f.cronLine)
	if err != nil {
		return fmt.Errorf("--schedule: %w", err)
	}
	if f.grace < time.Minute {
		return errors.New("--schedule-grace must be at least 1m")
	}
	f.Schedule = &schedule.Options{Cron: times, Grace: f.grace}
	return nil
}
