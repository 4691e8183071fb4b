package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"sverka/internal/agent/journal"
	"sverka/internal/connector/engines"
	"sverka/internal/localpg"
)

// journalFlags are those of the commands that write to a target.
type journalFlags struct {
	mode journal.Mode
	keep time.Duration

	// dataDir is the value of --data-dir, which a command may share with its own broker.
	dataDir pflag.Value
}

func addJournalFlags(flags *pflag.FlagSet) *journalFlags {
	f := &journalFlags{}
	flags.StringVar((*string)(&f.mode), "undo", string(journal.On), "`MODE` of the undo journal: on, required (stop if it cannot be kept) or off")
	flags.DurationVar(&f.keep, "keep-undo", 30*24*time.Hour, "how long undo journals are kept; 0 is for good")
	const usualPlace = "(default ~/.local/share/sverka; for root /var/lib/sverka)"
	if flags.Lookup("data-dir") == nil {
		flags.String("data-dir", "", "`FOLDER` of the undo journals "+usualPlace)
	} else {
		flags.Lookup("data-dir").Usage = "`FOLDER` of the undo journals and the private PostgreSQL " + usualPlace
	}
	f.dataDir = flags.Lookup("data-dir").Value
	return f
}

func (f *journalFlags) folder() journal.Folder {
	return journal.Folder{Keep: f.keep, DataDir: func() (string, error) {
		if dir := f.dataDir.String(); dir != "" {
			return dir, nil
		}
		return localpg.DefaultDir()
	}}
}

// options checks the flags, and returns the journal's options for the target at this URL.
func (f *journalFlags) options(targetURL string) (journal.Options, error) {
	switch {
	case f.mode != journal.On && f.mode != journal.Required && f.mode != journal.Off:
		return journal.Options{}, fmt.Errorf("--undo must be on, required or off, not %q", f.mode)
	case f.keep < 0:
		return journal.Options{}, errors.New("--keep-undo cannot be negative")
	}
	target, err := engines.Identity(targetURL)
	return journal.Options{Mode: f.mode, Folder: f.folder(), Target: target}, err
}
