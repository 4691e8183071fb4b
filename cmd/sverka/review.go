package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"sverka/internal/agent/planfile"
	"sverka/internal/agent/review"
)

// reviewFlags make a sync write its changes to a file, in place of the target.
type reviewFlags struct {
	plan string
	sql  string

	// draft becomes the named file once it is whole, so that half a script is never run.
	draft *os.File
}

func addReviewFlags(flags *pflag.FlagSet) *reviewFlags {
	f := &reviewFlags{}
	flags.StringVar(&f.plan, "plan", "", "write the changes to `FILE` for `sverka apply`, and nothing to the target")
	flags.StringVar(&f.sql, "sql", "", "write the changes to `FILE` as a script for the target's own client, and nothing to the target")
	return f
}

func (f *reviewFlags) path() string {
	if f == nil {
		return ""
	}
	return f.plan + f.sql
}

// open begins the file, if one is asked for, and makes the run a dry one that writes it.
func (f *reviewFlags) open(run *runFlags) (err error) {
	switch {
	case f.path() == "":
		return nil
	case f.plan != "" && f.sql != "":
		return errors.New("give --plan or --sql, not both")
	case run.Incremental != nil:
		return errors.New("--incremental has no --plan or --sql")
	case f.sql != "" && run.TriggersOff:
		return errors.New("a script cannot turn triggers off; use --plan, and `sverka apply --triggers off`")
	}
	if info, err := os.Stat(f.path()); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", f.path())
	}
	f.draft, err = os.CreateTemp(filepath.Dir(f.path()), "."+filepath.Base(f.path())+".*") // private, as it has rows
	if err != nil {
		return fmt.Errorf("write %s: %w", f.path(), err)
	}
	run.DryRun = true
	target := run.Journal.Target
	if f.sql != "" {
		run.Review = &review.ScriptOutput{File: f.draft, Target: target}
	} else {
		run.Review = &review.PlanOutput{File: f.draft, Header: planfile.Header{Target: target, Link: run.link, Owner: run.Config.Owner()}}
	}
	return nil
}

// keep gives the file its name.
func (f *reviewFlags) keep() error {
	if f.path() == "" {
		return nil
	}
	if err := errors.Join(f.draft.Sync(), f.draft.Close()); err != nil {
		return err
	}
	return os.Rename(f.draft.Name(), f.path())
}

// discard removes a draft that was not kept.
func (f *reviewFlags) discard() {
	if f.path() != "" && f.draft != nil {
		_ = f.draft.Close()
		_ = os.Remove(f.draft.Name())
	}
}

// advice says what to do with the file.
func (f *reviewFlags) advice() string {
	switch {
	case f.path() == "":
		return ""
	case f.sql != "":
		return fmt.Sprintf("The script is in %s. Run it with the target's own client.\n", f.sql)
	default:
		return fmt.Sprintf("The plan is in %s. `sverka apply FILE --dry-run` shows it, and `sverka apply FILE --target URL` writes it.\n", f.plan)
	}
}
