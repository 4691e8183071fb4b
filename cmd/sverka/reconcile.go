package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sverka/internal/agent"
	"sverka/internal/agent/client"
	"sverka/internal/agent/config"
	"sverka/internal/agent/connector"
	"sverka/internal/agent/connector/engines"
	"sverka/internal/agent/display"
	"sverka/internal/protocol"
)

// sideFlags are those that audit, sync and agent share.
type sideFlags struct {
	agent.Options

	broker     *brokerFlags
	link       protocol.LinkKey
	configPath string
	triggers   string
}

func addSideFlags(cmd *cobra.Command) *sideFlags {
	f, flags := &sideFlags{broker: addBrokerFlags(cmd), triggers: "on"}, cmd.Flags()
	flags.StringVar(&f.link.SourceID, "source-id", "", "the link's source `ID`")
	flags.StringVar(&f.link.TargetID, "target-id", "", "the link's target `ID`")
	flags.StringArrayVar(&f.Selection.Include, "table", nil, "compare only tables that match this `GLOB`; repeats")
	flags.StringArrayVar(&f.Selection.Exclude, "exclude", nil, "neither read nor write tables that match this `GLOB`; repeats")
	flags.StringVar(&f.configPath, "config", "", "YAML `FILE` of partitions, filters, renames and references")
	flags.DurationVar(&f.Settle, "settle", 0, "how long to wait before reading a differing row again, on a target that lags")
	flags.IntVar(&f.Jobs, "jobs", min(max(runtime.NumCPU()/2, 1), 4), "tables, or ranges of a large one, that a side reads at once")
	return f
}

func (f *sideFlags) addTriggersFlag(flags *pflag.FlagSet) {
	flags.StringVar(&f.triggers, "triggers", f.triggers, "on, or off to disable the target's own triggers while writing, which blocks other writers")
}

// complete checks the flags and reads the config.
func (f *sideFlags) complete() (err error) {
	switch {
	case f.triggers != "on" && f.triggers != "off":
		return fmt.Errorf("--triggers must be on or off, not %q", f.triggers)
	case f.Jobs < 1 || f.Jobs > 64:
		return errors.New("--jobs must be from 1 to 64")
	case f.Settle < 0:
		return errors.New("--settle cannot be negative")
	}
	f.TriggersOff = f.triggers == "off"
	f.Config, err = config.Load(f.configPath)
	return err
}

func opener(url string) agent.Opener {
	return func(ctx context.Context) (connector.Database, error) { return engines.Open(ctx, url) }
}

// runFlags are those of audit, which sync takes too.
type runFlags struct {
	*sideFlags

	source, target string
	json           bool
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	f, flags := &runFlags{sideFlags: addSideFlags(cmd)}, cmd.Flags()
	flags.StringVar(&f.source, "source", "", "`URL` of the database that is right: postgres://, mysql://, sqlite:PATH or odata+https://")
	flags.StringVar(&f.target, "target", "", "`URL` of the copy")
	flags.BoolVar(&f.NoBodies, "no-bodies", false, "keep the rows of a sample of differences from the broker; changed columns are then not named")
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	return f
}

// identify derives the link from the URLs unless it is named, so that an approval for one pair never reaches another.
func (f *runFlags) identify() error {
	if f.source == "" || f.target == "" {
		return errors.New("--source and --target are both required")
	}
	source, err := engines.Identity(f.source)
	if err != nil {
		return fmt.Errorf("--source: %w", err)
	}
	target, err := engines.Identity(f.target)
	if err != nil {
		return fmt.Errorf("--target: %w", err)
	}
	if f.link.SourceID == "" {
		f.link = protocol.LinkKey{SourceID: source, TargetID: cmp.Or(f.link.TargetID, target)}
	}
	return f.link.Validate()
}

func (f *runFlags) run(cmd *cobra.Command) error {
	if err := cmp.Or(f.complete(), f.identify()); err != nil {
		return err
	}
	return f.broker.withClient(cmd.Context(), func(c *client.Client) error {
		progress := display.NewProgress(cmd.ErrOrStderr())
		f.Progress = progress
		result, err := agent.Run(cmd.Context(), c.Link(f.link), opener(f.source), opener(f.target), f.Options)
		progress.Close()
		switch {
		case cmd.Context().Err() != nil && err != nil:
			return fmt.Errorf("stopped. %s", display.Applied(result))
		case err != nil:
			return fmt.Errorf("%w\n%s", err, display.Applied(result))
		}
		return f.show(cmd, result)
	})
}

func (f *runFlags) show(cmd *cobra.Command, result *agent.Result) error {
	display.Troubles(cmd.ErrOrStderr(), result)
	if !f.json {
		display.Summary(cmd.OutOrStdout(), result, f.Options)
	} else if err := json.NewEncoder(cmd.OutOrStdout()).Encode(result); err != nil {
		return err
	}
	switch {
	case result.Failed():
		return errors.New("not every table was compared")
	case result.Differs():
		return errDiffers
	default:
		return nil
	}
}
