package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"sverka/internal/agent"
	"sverka/internal/client"
	"sverka/internal/connector/engines"
	"sverka/internal/display"
	"sverka/internal/protocol"
)

func newAgentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agent --side source|target --db URL --broker URL --source-id ID",
		Short: "Serve one side of a link, for good",
		Long: "Serve one side of a link, with outbound HTTP only. Two agents and a broker do all that sync does, by the link's\n" +
			"policies: they audit at start, when partitions fall due and when asked to, and carry out operators' approvals.",
		Args: cobra.NoArgs,
	}
	var side protocol.Side
	var db urlFlag
	f, flags := addSideFlags(cmd), cmd.Flags()
	flags.StringVar((*string)(&side), "side", "", "the `SIDE` to serve: source or target")
	flags.Var(&db, "db", "`URL` of this side's database")
	flags.BoolVar(&f.Repair, "repair", false, "send rows (source) or write them (target); without it, only audit")
	incremental := addIncrementalFlags(flags, "on the source, with --repair: between audits, load the rows whose updated_at has moved")
	flags.DurationVar(&incremental.Every, "load-every", time.Minute, "the pause between loads, with --incremental")
	f.addWriteFlags(flags)
	f.addSchemaFlag(flags)
	logs := addLogFlags(flags)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := db.checkGivenOnce("--db"); err != nil {
			return err
		}
		if db.url == "" || f.broker.URL == "" || f.link.SourceID == "" {
			return errors.New("--db, --broker and --source-id are all required")
		}
		if err := side.Validate(); err != nil {
			return fmt.Errorf("--%w", err)
		}
		if incremental.on && (side != protocol.Source || !f.Repair) {
			return errors.New("--incremental belongs to the source's agent, and needs --repair")
		}
		if f.Schema && side != protocol.Source {
			return errors.New("--schema belongs to the source's agent")
		}
		address, badURL := engines.Identity(db.url)
		log, badLog := logs.open(cmd.ErrOrStderr())
		if err := cmp.Or(badURL, badLog, incremental.into(&f.Options), f.complete(), f.completeJournal(db.url), f.link.Validate()); err != nil {
			return err
		}
		if side != protocol.Source && f.explain.belongToSource(&f.Options) {
			return errors.New("--report, --diff-out and --bodies belong to the source's agent")
		}
		progress := display.Log{Logger: log.With("link", f.link.String(), "side", side)}
		f.Progress = progress
		finished := func(result *agent.Result) {
			progress.Result(result)
			if result.Record.Incremental { // a load compares nothing, so the last audit's report stays
				return
			}
			if err := f.explain.writeReports(&result.Record); err != nil {
				progress.Warn(err.Error())
			}
		}
		if side == protocol.Source {
			f.SourceAddress = address
		} else {
			f.TargetAddress = address
		}
		return f.broker.withClient(cmd.Context(), func(c *client.Client) error {
			return agent.Serve(cmd.Context(), side, c.Link(f.link), opener(db.url), f.Options, finished)
		})
	}
	return cmd
}
