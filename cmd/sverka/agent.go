package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newAgentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agent (--side source|target --db URL --broker URL --source-id ID | --links FILE)",
		Short: "Serve one side of a link, or of many, for good",
		Long: "Serve one side of a link, with outbound HTTP only. Two agents and a broker do all that sync does, by the link's\n" +
			"policies: they audit at start, when partitions fall due and when asked to, and carry out operators' approvals.\n" +
			"With --links one process serves every link of a YAML file, whose keys are the flags below.",
		Args: cobra.NoArgs,
	}
	flags := addAgentFlags(cmd)
	var file linksFile
	var check bool
	cmd.Flags().StringVar(&file.path, "links", "", "serve every link of this YAML `FILE`")
	cmd.Flags().BoolVar(&check, "check", false, "check the flags and files, list the links and exit, without connecting")

	cmd.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		file.typed = givenFlags(cmd.Flags())
		return applyEnvironment(cmd.Flags())
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := flags.db.checkGivenOnce("--db"); err != nil {
			return err
		}
		agents, err := file.agentsOr(flags, cmd)
		if err != nil {
			return err
		}
		if check {
			for _, a := range agents {
				fmt.Fprintln(cmd.OutOrStdout(), a.describe())
			}
			return nil
		}
		return serveAgents(cmd.Context(), agents)
	}
	return cmd
}
