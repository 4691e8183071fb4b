package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"sverka/internal/agent/limit"
)

// maxTimeout is about the longest that PostgreSQL takes.
const maxTimeout = 24 * 24 * time.Hour

// addLimitFlags adds the flags by which a command spares a busy database.
func addLimitFlags(flags *pflag.FlagSet, limits *limit.Options, maxRunTime *time.Duration) {
	flags.IntVar(&limits.RowsPerSecond, "max-rows-per-second", 0, "read and write at most `N` rows a second in each database")
	flags.DurationVar(maxRunTime, "max-run-time", 0, "stop a run that has taken this long, with status 2")
	flags.DurationVar(&limits.Timeouts.Lock, "lock-timeout", 0, "give up a wait for a lock after this long")
	flags.Var(optionalDuration{&limits.Timeouts.Statement}, "statement-timeout", "give up a statement after this long; 0 for no limit (default: the server's)")
}

func checkLimits(limits limit.Options, maxRunTime time.Duration) error {
	if limits.RowsPerSecond < 0 {
		return errors.New("--max-rows-per-second cannot be negative")
	}
	if maxRunTime < 0 {
		return errors.New("--max-run-time cannot be negative")
	}
	if err := checkTimeout("--lock-timeout", limits.Timeouts.Lock); err != nil || limits.Timeouts.Statement == nil {
		return err
	}
	return checkTimeout("--statement-timeout", *limits.Timeouts.Statement)
}

// checkTimeout refuses less than a millisecond, which a server would take for no limit.
func checkTimeout(flag string, timeout time.Duration) error {
	if timeout != 0 && (timeout < time.Millisecond || timeout > maxTimeout) {
		return fmt.Errorf("%s must be from 1ms to %.0fh, or 0", flag, maxTimeout.Hours())
	}
	return nil
}

// optionalDuration is a flag whose 0 is not the same as leaving it out.
type optionalDuration struct{ value **time.Duration }

func (d optionalDuration) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil {
		return err
	}
	*d.value = &parsed
	return nil
}

func (d optionalDuration) String() string {
	if *d.value == nil {
		return ""
	}
	return (*d.value).String()
}

func (optionalDuration) Type() string { return "duration" }
