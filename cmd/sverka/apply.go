package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"sverka/internal/agent"
	"sverka/internal/agent/history"
	"sverka/internal/agent/planfile"
	"sverka/internal/client"
	"sverka/internal/display"
)

func newApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply FILE --target URL",
		Short: "Write a reviewed plan to its target",
		Long: "Write exactly the changes that `sverka sync --plan FILE` found, with no source. Every row is checked first; if one is\n" +
			"neither as the plan expects nor as it wants, nothing is written.\n" +
			"Exit status: 0 every row is as wanted, 1 some are not, 2 the job could not be done.",
		Example: "  sverka apply repair.plan --dry-run\n  sverka apply repair.plan --target postgres://app@dwh/shop",
		Args:    oneArgument("the plan's file"),
	}
	f := addApplyFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		return f.run(cmd, file)
	}
	return cmd
}

// oneArgument does not quote what it was given, which may be a URL with a password.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument, %s; see `%s --help`", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

// applyFlags are those that apply and undo share.
type applyFlags struct {
	options agent.ApplyOptions

	broker      *brokerFlags
	journal     *journalFlags
	target      urlFlag
	targetMoved bool
	triggers    string
	json        bool
}

func addApplyFlags(cmd *cobra.Command) *applyFlags {
	f := &applyFlags{broker: addBrokerFlags(cmd)}
	flags := cmd.Flags()
	f.broker.allowOwn(flags)
	f.journal = addJournalFlags(flags)
	flags.Var(&f.target, "target", "`URL` of the database to write")
	flags.BoolVar(&f.targetMoved, "target-moved", false, "the same database has another address now; accept that")
	flags.BoolVar(&f.options.DryRun, "dry-run", false, "show each change, old against new, and write nothing; with --target, check the rows too")
	flags.BoolVar(&f.options.Replay.SkipChanged, "skip-changed", false, "leave the rows that have changed since, and write the others")
	flags.StringVar(&f.triggers, "triggers", "on", triggersUsage)
	addPermitFlags(flags, &f.options.Permits)
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	addLimitFlags(flags, &f.options.Limits, &f.options.MaxRunTime)
	addNotifyFlag(flags, &f.options.Notify)
	return f
}

// complete checks the flags against the file's header.
func (f *applyFlags) complete(header planfile.Header) (err error) {
	if err := cmp.Or(f.target.checkGivenOnce("--target"), checkTriggers(f.triggers), history.CheckNotifyURL(f.options.Notify)); err != nil {
		return err
	}
	if err := checkLimits(f.options.Limits, f.options.MaxRunTime); err != nil {
		return err
	}
	if f.target.url == "" {
		return errors.New("--target is required")
	}
	f.options.TriggersOff = f.triggers == "off"
	f.options.Journal, err = f.journal.options(f.target.url)
	if err != nil {
		return err
	}
	given := f.options.Journal.Target
	engineOf := func(identity string) string { return strings.SplitN(identity, ":", 2)[0] }
	switch {
	case given == header.Target:
	case engineOf(given) != engineOf(header.Target):
		return fmt.Errorf("the %s is for %q, and --target is %q. Nothing was changed", header.Kind, header.Target, given)
	case !f.targetMoved:
		return fmt.Errorf("the %s is for %q, and --target is %q. Nothing was changed. If that is the same database at another address, add --target-moved",
			header.Kind, header.Target, given)
	}
	return nil
}

func (f *applyFlags) run(cmd *cobra.Command, data *os.File) error {
	file, err := planfile.Open(data)
	if err != nil {
		return fmt.Errorf("%s: %w", data.Name(), err)
	}
	onlyShow := f.options.DryRun && f.target.url == "" && !f.json
	if !onlyShow {
		if err := f.complete(file.Header); err != nil {
			return err
		}
	}
	if f.options.DryRun && !f.json {
		out := bufio.NewWriter(cmd.OutOrStdout())
		if err := cmp.Or(display.Changes(out, file), out.Flush()); err != nil || onlyShow {
			return err
		}
	}

	if f.options.DryRun {
		return f.apply(cmd, data)
	}
	err = f.broker.withClient(cmd.Context(), func(c *client.Client) error {
		f.options.Broker = c
		return f.apply(cmd, data)
	})
	if f.options.Broker != nil || cmd.Context().Err() != nil {
		return err
	}
	// The broker only keeps the record, and an undo may be urgent.
	fmt.Fprintln(cmd.ErrOrStderr(), "sverka: this run will not be recorded:", err)
	return f.apply(cmd, data)
}

func (f *applyFlags) apply(cmd *cobra.Command, data *os.File) error {
	progress := display.NewProgress(cmd.ErrOrStderr())
	f.options.Replay.Progress = progress
	result, err := agent.Apply(cmd.Context(), data, opener(f.target.url), f.options)
	progress.Close()
	display.ApplyTroubles(cmd.ErrOrStderr(), result)
	switch {
	case cmd.Context().Err() != nil && err != nil:
		return fmt.Errorf("stopped. %s", display.ApplyWritten(result))
	case err != nil:
		return fmt.Errorf("%w\n%s", err, display.ApplyWritten(result))
	}
	return f.show(cmd, result)
}

func (f *applyFlags) show(cmd *cobra.Command, result *agent.ApplyResult) error {
	if !f.json {
		display.ApplySummary(cmd.OutOrStdout(), result, f.options)
	} else if err := json.MarshalEncode(jsontext.NewEncoder(cmd.OutOrStdout(), jsontext.AllowInvalidUTF8(true)), result); err != nil {
		return err
	}
	if result.Differs() {
		return errDiffers
	}
	return nil
}
