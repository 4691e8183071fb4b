package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"sverka/internal/agent"
	"sverka/internal/agent/explain"
	"sverka/internal/outfile"
	"sverka/internal/protocol"
	"sverka/web/locale"
	"sverka/web/report"
)

// explainFlags say what a run gives out beside its result.
type explainFlags struct {
	bodies   string
	reports  []string
	language string
}

func (f *explainFlags) add(flags *pflag.FlagSet, options *agent.Options) {
	flags.BoolVar(&options.NoBodies, "no-bodies", false, "keep every value of a row but its key, label and version from the broker")
	flags.StringVar(&f.bodies, "bodies", "", "upload both copies of `N` differing rows for the console, or of all")
	flags.StringVar(&options.DiffOut, "diff-out", "", "write every open difference with both copies to this .csv or .jsonl `FILE`")
	flags.StringArrayVar(&f.reports, "report", nil, "write a report to this .html, .md or .xml (JUnit) `FILE`; repeats")
	flags.StringVar(&f.language, "report-language", "en", "the report's `LANGUAGE`: en or ru")
}

// into checks the flags, so that a file which cannot be written is refused before the work and not after it.
func (f *explainFlags) into(options *agent.Options) error {
	if !slices.ContainsFunc(locale.Languages(), func(l locale.Language) bool { return l.Code == f.language }) {
		return fmt.Errorf("--report-language must be en or ru, not %q", f.language)
	}
	for _, path := range f.reports {
		if _, known := report.FormatOf(path); !known {
			return fmt.Errorf("--report: %s must end in .html, .md or .xml", path)
		}
		if err := outfile.Check(path); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	if options.DiffOut != "" {
		if err := explain.CheckDiffFile(options.DiffOut); err != nil {
			return fmt.Errorf("--diff-out: %w", err)
		}
	}
	return f.bodiesInto(options)
}

func (f *explainFlags) bodiesInto(options *agent.Options) error {
	rows, err := strconv.Atoi(f.bodies)
	switch {
	case f.bodies == "":
		return nil
	case f.bodies == "all":
		rows = explain.AllRows
	case err != nil || rows < 0:
		return fmt.Errorf("--bodies must be a number of rows or all, not %q", f.bodies)
	}
	if rows > 0 && options.NoBodies {
		return errors.New("--bodies and --no-bodies exclude each other")
	}
	options.Bodies = rows
	options.NoBodies = rows == 0
	return nil
}

// belongToSource reports whether any flag was given that only the source's agent can act on.
func (f *explainFlags) belongToSource(options *agent.Options) bool {
	return len(f.reports) > 0 || options.DiffOut != "" || options.Bodies > 0
}

// writeReports writes each report of a run that has ended, well or not.
func (f *explainFlags) writeReports(run *protocol.Run) error {
	var errs []error
	for _, path := range f.reports {
		format, _ := report.FormatOf(path)
		errs = append(errs, outfile.Replace(path, func(w io.Writer) error { return report.Write(w, format, run, locale.Match(f.language)) }))
	}
	return errors.Join(errs...)
}
