package main

import (
	"errors"

	"github.com/spf13/pflag"
)

// whereFlags narrow every table of a run.
type whereFlags struct{ both, target string }

func (w *whereFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&w.both, "where", "", "compare only the rows that meet this `CONDITION`, in each side's own language")
	flags.StringVar(&w.target, "target-where", "", "the `CONDITION` for the target, where it differs from --where")
}

// addSchemaFlag adds --schema and --resume, the flags of the commands that only report.
func (f *sideFlags) addSchemaFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&f.Schema, "schema", false, "also compare types, nullability, keys and foreign keys, and the target's sequences with its rows")
	flags.BoolVar(&f.Resume, "resume", false, "keep the results of the tables that a broken-off audit had finished, and compare the others")
}

// narrow gives the config the filters of the command line, and refuses what cannot be narrowed.
func (f *sideFlags) narrow() error {
	f.Config.Where = f.where.both
	f.Config.TargetWhere = f.where.target
	switch {
	case f.where.target != "" && f.where.both == "":
		return errors.New("--target-where needs --where; alone, it would make the source's other rows look missing")
	case f.Incremental != nil && (f.OnlyOpen || f.where.both != ""):
		return errors.New("--incremental takes neither --where nor --only-open; a lasting filter belongs in --config")
	case f.Resume && (f.OnlyOpen || f.Repair):
		return errors.New("--resume goes on with an audit of whole tables, so it takes neither --only-open nor --repair")
	case f.OnlyOpen && f.Schema:
		return errors.New("--only-open reads only some tables, so it cannot go with --schema")
	}
	return nil
}
