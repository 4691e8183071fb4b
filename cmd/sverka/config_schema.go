package main

import (
	"io"

	"github.com/spf13/cobra"

	"sverka/internal/config"
)

func newConfigSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "config-schema",
		Short:   "Print the JSON Schema of a --config file, for editors",
		Example: "  sverka config-schema > sverka.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), config.Schema)
			return err
		},
	}
}
