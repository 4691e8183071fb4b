package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"sverka/internal/agent"
)

func newUndoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo RUN --target URL",
		Short: "Take back what a run wrote",
		Long: "Take back what a sync, an agent, an apply or an undo wrote, by the journal that it kept in --data-dir. Every row is\n" +
			"checked first; if one has changed since, nothing is written. What triggers did elsewhere, and sequences, stay as they are.\n" +
			"Exit status: 0 all is undone, 1 some rows are not, 2 the job could not be done.",
		Example: "  sverka undo 20260915-100000-ABCDEF --target postgres://app@dwh/shop --dry-run",
		Args:    oneArgument("the run's id"),
	}
	f := addApplyFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, partial, err := f.journal.folder().Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		// A run that died as it began its journal has committed nothing.
		if info, err := file.Stat(); err == nil && info.Size() == 0 && !partial {
			return f.show(cmd, &agent.ApplyResult{})
		}
		err = f.run(cmd, file)
		if partial {
			fmt.Fprintln(cmd.ErrOrStderr(), "sverka: the run could not journal all that it wrote, and said so then; the rest is not undone")
			return cmp.Or(err, errDiffers)
		}
		return err
	}
	return cmd
}
