package main

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"sverka/internal/agent"
	"sverka/internal/agent/load"
)

// incrementalFlags are those of the loader, which sync and a source's agent share.
type incrementalFlags struct {
	load.Options

	on bool
}

func addIncrementalFlags(flags *pflag.FlagSet, usage string) *incrementalFlags {
	f := &incrementalFlags{}
	flags.BoolVar(&f.on, "incremental", false, usage)
	flags.IntVar(&f.PageSize, "page-size", 5000, "`ROWS` a page, with --incremental")
	flags.DurationVar(&f.Overlap, "overlap", 5*time.Minute, "how far behind the saved cursor --incremental begins, for late commits")
	return f
}

// into checks the flags, and sets the loader if it is asked for.
func (f *incrementalFlags) into(options *agent.Options) error {
	if f.PageSize < 1 || f.Overlap < 0 {
		return errors.New("--page-size must be at least 1, and --overlap cannot be negative")
	}
	if f.on {
		options.Incremental = &f.Options
	}
	return nil
}
