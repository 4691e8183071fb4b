package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"sverka/internal/client"
	"sverka/internal/display"
	"sverka/internal/protocol"
)

func newRunsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "runs [RUN]",
		Short:   "List the latest runs, or show one",
		Long:    "List the runs of commands and agents, newest first, failed ones too. With a run's id, show that run and its tables.",
		Example: "  sverka runs --outcome failed",
		Args:    cobra.MaximumNArgs(1),
	}
	var filter protocol.RunFilter
	var limit int
	var asJSON bool
	broker := addBrokerFlags(cmd)
	flags := cmd.Flags()
	broker.allowOwn(flags)
	flags.StringVar(&filter.SourceID, "source-id", "", "only the runs of the link with this source `ID`")
	flags.StringVar(&filter.TargetID, "target-id", "", "the link's target `ID`")
	flags.StringVar((*string)(&filter.Outcome), "outcome", "", "only runs with this `OUTCOME`: running, equal, differs, failed or interrupted")
	flags.IntVar(&limit, "limit", 20, "list at most `N` runs")
	flags.BoolVar(&asJSON, "json", false, "print JSON, as the API gives it")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if limit < 1 {
			return errors.New("--limit must be at least 1")
		}
		if filter.Outcome != "" && !slices.Contains(protocol.RunOutcomes(), filter.Outcome) {
			return fmt.Errorf("--outcome must be one of %v", protocol.RunOutcomes())
		}
		filter.Brief = !asJSON
		out := cmd.OutOrStdout()
		return broker.withClient(cmd.Context(), func(c *client.Client) error {
			if len(args) == 1 {
				run, err := c.Run(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(out, run)
				}
				return display.Run(out, run)
			}
			runs, err := c.Runs(cmd.Context(), filter, limit)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(out, protocol.Page[protocol.Run]{Items: runs})
			}
			return display.Runs(out, runs)
		})
	}
	return cmd
}

func printJSON(w io.Writer, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", text)
	return err
}
