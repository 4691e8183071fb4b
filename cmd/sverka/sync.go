package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func newSyncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync --source URL --target URL",
		Short: "Bring the target into line with the source",
		Long: "Audit, repair and audit again, until the target equals the source or no more can be done. The source is never\n" +
			"written, and no row is deleted without --extra delete, that policy on the link, or an operator's approval.\n" +
			"Exit status: 0 nothing is open, 1 differences remain, 2 the job could not be done.",
		Example: "  sverka sync --source postgres://app@prod/shop --target postgres://app@dwh/shop --dry-run",
		Args:    cobra.NoArgs,
	}
	var maxDelete int64
	f := addRunFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.Policy.Extra), "extra", "", "`POLICY` for rows that only the target has: manual, keep or delete (default: the link's)")
	flags.StringVar((*string)(&f.Policy.Conflict), "conflict", "", "`POLICY` for rows that differ: source_wins, target_wins or manual (default: the link's)")
	flags.StringVar((*string)(&f.Policy.Missing), "missing", "", "`POLICY` for rows that only the source has: insert or manual (default: the link's)")
	flags.Int64Var(&maxDelete, "max-delete", 0, "with more than `N` extras, delete none without an operator (default: the link's max_auto_delete)")
	flags.BoolVar(&f.DryRun, "dry-run", false, "list what would be written, and write nothing")
	incremental := addIncrementalFlags(flags, "load only rows whose updated_at has moved since the last such run, with no audit")
	f.addWriteFlags(flags)
	f.review = addReviewFlags(flags)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		f.Repair = true
		if flags.Changed("max-delete") {
			f.Policy.MaxAutoDelete = &maxDelete
		}
		if err := incremental.into(&f.Options); err != nil {
			return err
		}
		switch {
		case maxDelete < 0:
			return errors.New("--max-delete cannot be negative")
		case incremental.on && f.DiffOut != "":
			return errors.New("--incremental compares nothing, so it has no --diff-out")
		case incremental.on && f.DryRun:
			return errors.New("--incremental has no --dry-run; `sverka audit` shows what differs")
		}
		if err := f.Policy.Validate(); err != nil {
			return fmt.Errorf("--%w", err)
		}
		return f.run(cmd)
	}
	return cmd
}
