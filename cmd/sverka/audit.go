package main

import "github.com/spf13/cobra"

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit --source URL --target URL",
		Short: "Compare two databases, and change nothing",
		Long: "Compare two databases row by row, and name each row that is missing, changed or extra. Nothing is written to either.\n" +
			"Exit status: 0 nothing is open, 1 differences remain, 2 the job could not be done.",
		Example: "  sverka audit --source postgres://app@prod/shop --target postgres://app@dwh/shop",
		Args:    cobra.NoArgs,
	}
	f := addRunFlags(cmd)
	f.addSchemaFlag(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return f.run(cmd) }
	return cmd
}
