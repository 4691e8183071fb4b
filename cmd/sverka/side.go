package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sverka/internal/agent"
	"sverka/internal/agent/history"
	"sverka/internal/agent/side"
	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/connector/engines"
	"sverka/internal/protocol"
)

// sideFlags are those that audit, sync and agent share.
type sideFlags struct {
	agent.Options

	broker     *brokerFlags
	journal    *journalFlags // nil for a command that never writes
	link       protocol.LinkKey
	configPath string
	explain    explainFlags
	where      whereFlags
	encoding   *encodingFlag
	variables  []string
	triggers   string
}

func addSideFlags(cmd *cobra.Command) *sideFlags {
	f := &sideFlags{broker: addBrokerFlags(cmd), triggers: "on"}
	flags := cmd.Flags()
	flags.StringVar(&f.link.SourceID, "source-id", "", "the link's source `ID`")
	flags.StringVar(&f.link.TargetID, "target-id", "", "the link's target `ID`")
	flags.StringArrayVar(&f.Selection.Include, "table", nil, "compare only tables that match this `GLOB`; repeats")
	flags.StringArrayVar(&f.Selection.Exclude, "exclude", nil, "neither read nor write tables that match this `GLOB`; repeats")
	f.where.add(flags)
	flags.StringVar(&f.configPath, "config", "", "YAML `FILE` of partitions, filters, renames and references")
	f.encoding = addEncodingFlag(cmd, "the config")
	flags.StringArrayVar(&f.variables, "var", nil, "`NAME=VALUE` for ${NAME} in the config's target.constants; repeats")
	flags.DurationVar(&f.Settle, "settle", 0, "how long to wait before reading a differing row again, on a target that lags")
	flags.IntVar(&f.Jobs, "jobs", min(max(runtime.NumCPU()/2, 1), 4), "a side reads `N` tables, or ranges of a large one, at once")
	flags.StringVar((*string)(&f.HashIn), "hash-in", string(side.HashInAuto), "`WHERE` rows are hashed: agent, database, or auto, which measures the line")
	addLimitFlags(flags, &f.Limits, &f.MaxRunTime)
	addNotifyFlag(flags, &f.Notify)
	f.explain.add(flags, &f.Options)
	return f
}

func addNotifyFlag(flags *pflag.FlagSet, url *string) {
	flags.StringVar(url, "notify", "", "post JSON to this `URL` when a run is not equal, and on recovery")
}

// addWriteFlags adds the flags of the commands that can write.
func (f *sideFlags) addWriteFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&f.AllowReverse, "allow-reverse", false, "write even to a target that feeds the source by replication")
	flags.StringVar(&f.triggers, "triggers", f.triggers, triggersUsage)
	addPermitFlags(flags, &f.Permits)
	f.journal = addJournalFlags(flags)
}

func addPermitFlags(flags *pflag.FlagSet, permits *connector.Permits) {
	flags.BoolVar(&permits.NonAtomic, "write-1c", false, "write to a 1C target, which has no transactions; try it on a copy of the base first")
	flags.BoolVar(&permits.Posting, "post", false, "with --write-1c: post and unpost documents, as their Posted says")
}

const triggersUsage = "`STATE` of the target's own triggers while writing: on, or off, which blocks other writers"

func checkTriggers(state string) error {
	if state != "on" && state != "off" {
		return fmt.Errorf("--triggers must be on or off, not %q", state)
	}
	return nil
}

// completeJournal checks the journal's flags, if the command has them.
func (f *sideFlags) completeJournal(targetURL string) (err error) {
	if f.journal != nil {
		f.Journal, err = f.journal.options(targetURL)
	}
	return err
}

// complete checks the flags and reads the config.
func (f *sideFlags) complete() (err error) {
	if err := checkTriggers(f.triggers); err != nil {
		return err
	}
	switch {
	case f.Jobs < 1 || f.Jobs > 64:
		return errors.New("--jobs must be from 1 to 64")
	case f.HashIn != side.HashInAuto && f.HashIn != side.HashInAgent && f.HashIn != side.HashInDatabase:
		return fmt.Errorf("--hash-in must be agent, database or auto, not %q", f.HashIn)
	case f.Settle < 0:
		return errors.New("--settle cannot be negative")
	}
	if err := checkLimits(f.Limits, f.MaxRunTime); err != nil {
		return err
	}
	if err := history.CheckNotifyURL(f.Notify); err != nil {
		return err
	}
	if err := f.explain.into(&f.Options); err != nil {
		return err
	}
	f.TriggersOff = f.triggers == "off"
	decoder, err := f.encoding.decoder()
	if err != nil {
		return err
	}
	f.Config, err = config.Load(f.configPath, decoder)
	if err != nil {
		return err
	}
	if err := f.narrow(); err != nil {
		return err
	}
	return f.Config.SetVariables(f.variables)
}

func opener(url string) agent.Opener {
	return func(ctx context.Context) (connector.Database, error) { return engines.Open(ctx, url) }
}
