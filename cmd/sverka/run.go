package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"

	"sverka/internal/agent"
	"sverka/internal/client"
	"sverka/internal/connector/engines"
	"sverka/internal/display"
	"sverka/internal/protocol"
)

// runFlags are those of audit, which sync takes too.
type runFlags struct {
	*sideFlags

	source, target urlFlag
	json           bool
	review         *reviewFlags // nil for an audit
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	f := &runFlags{sideFlags: addSideFlags(cmd)}
	flags := cmd.Flags()
	f.broker.allowOwn(flags)
	flags.Var(&f.source, "source", "`URL` of the database that is right: postgres://, mysql://, sqlite:PATH, file:PATH or odata+https://")
	flags.Var(&f.target, "target", "`URL` of the copy")
	flags.BoolVar(&f.OnlyOpen, "only-open", false, "read again just the rows that earlier runs on this link left open")
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	return f
}

// identify derives the link from the URLs unless it is named, so that an approval for one pair never reaches another.
func (f *runFlags) identify() error {
	if err := cmp.Or(f.source.checkGivenOnce("--source"), f.target.checkGivenOnce("--target")); err != nil {
		return err
	}
	if f.source.url == "" || f.target.url == "" {
		return errors.New("--source and --target are both required")
	}
	source, err := engines.Identity(f.source.url)
	if err != nil {
		return fmt.Errorf("--source: %w", err)
	}
	target, err := engines.Identity(f.target.url)
	if err != nil {
		return fmt.Errorf("--target: %w", err)
	}
	f.SourceAddress = source
	f.TargetAddress = target
	f.URLSettings = urlSettings(f.source.url) + " " + urlSettings(f.target.url)
	if owner := f.Config.Owner(); len(owner) > 0 { // every till may keep its file at the same path
		source += " (" + strings.Join(owner, ", ") + ")"
	}
	if f.link.SourceID == "" {
		f.link = protocol.LinkKey{SourceID: source, TargetID: cmp.Or(f.link.TargetID, target)}
	}
	return f.link.Validate()
}

func (f *runFlags) run(cmd *cobra.Command) error {
	if err := f.complete(); err != nil {
		return err
	}
	if err := f.identify(); err != nil {
		return err
	}
	if err := f.completeJournal(f.target.url); err != nil {
		return err
	}
	if err := f.review.open(f); err != nil {
		return err
	}
	defer f.review.discard()
	return f.broker.withClient(cmd.Context(), func(c *client.Client) error {
		progress := display.NewProgress(cmd.ErrOrStderr())
		f.Progress = progress
		result, err := agent.Run(cmd.Context(), c.Link(f.link), opener(f.source.url), opener(f.target.url), f.Options)
		progress.Close()
		unreported := f.explain.writeReports(&result.Record)
		switch {
		case cmd.Context().Err() != nil && err != nil:
			return fmt.Errorf("stopped. %s", display.Applied(result))
		case err != nil:
			return fmt.Errorf("%w\n%s", errors.Join(err, unreported), display.Applied(result))
		}
		if err := f.review.keep(); err != nil {
			return err
		}
		shown := f.show(cmd, result)
		return cmp.Or(unreported, shown)
	})
}

func (f *runFlags) show(cmd *cobra.Command, result *agent.Result) error {
	display.Troubles(cmd.ErrOrStderr(), result)
	if !f.json {
		display.Summary(cmd.OutOrStdout(), result, f.Options)
		fmt.Fprint(cmd.OutOrStdout(), f.review.advice())
	} else if err := jsonv1.NewEncoder(cmd.OutOrStdout()).Encode(result); err != nil {
		return err
	}
	switch {
	case result.Failed():
		return errors.New("not every table was compared")
	case result.Differs(), f.Review != nil && result.Plans():
		return errDiffers
	default:
		return nil
	}
}
