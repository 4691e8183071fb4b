package main

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/pflag"
)

// logFlags shape the log of a long-running command.
type logFlags struct{ format, level string }

func addLogFlags(flags *pflag.FlagSet) *logFlags {
	f := &logFlags{}
	flags.StringVar(&f.format, "log-format", "text", "`FORMAT` of the log: text or json")
	flags.StringVar(&f.level, "log-level", "info", "the least `LEVEL` to log: debug, info, warn or error")
	return f
}

func (f *logFlags) open(w io.Writer) (*slog.Logger, error) {
	var least slog.Level
	if least.UnmarshalText([]byte(f.level)) != nil {
		return nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", f.level)
	}
	options := &slog.HandlerOptions{Level: least}
	switch f.format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("--log-format must be text or json, not %q", f.format)
}
