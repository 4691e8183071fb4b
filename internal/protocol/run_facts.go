package protocol

import "strconv"

// CommandLine is the run's command with the flag that changes its meaning, if it had one.
func (r *Run) CommandLine() string {
	switch {
	case r.DryRun:
		return r.Command + " --dry-run"
	case r.Incremental:
		return r.Command + " --incremental"
	}
	return r.Command
}

// Compares reports whether the run is of a kind that compares the two sides. Any other only writes.
func (r *Run) Compares() bool {
	return !r.Incremental && r.Command != CommandApply && r.Command != CommandUndo
}

// UndoCommand takes the run back, once URL is filled in.
func (r *Run) UndoCommand() string { return "sverka undo " + ShellWord(r.ID) + " --target URL" }

// KnowsApplied reports whether Applied is final. A run that may write counts its rows only as it ends.
func (r *Run) KnowsApplied() bool {
	return r.Command == CommandAudit || r.DryRun || r.Outcome != RunRunning && !r.Silent
}

// Override is one of a link's settings, and what a run put in its place.
type Override struct {
	Setting string
	Link    string
	Run     string
}

// Overrides lists the policies in which the run departed from its link.
func (r *Run) Overrides() []Override {
	var overrides []Override
	add := func(setting, link, run string) {
		if run != "" && run != link {
			overrides = append(overrides, Override{Setting: setting, Link: link, Run: run})
		}
	}
	limit := func(p Policy) string {
		if p.MaxAutoDelete == nil {
			return ""
		}
		return strconv.FormatInt(*p.MaxAutoDelete, 10)
	}
	add("extra", string(r.LinkPolicy.Extra), string(r.Policy.Extra))
	add("conflict", string(r.LinkPolicy.Conflict), string(r.Policy.Conflict))
	add("missing", string(r.LinkPolicy.Missing), string(r.Policy.Missing))
	add("max_auto_delete", limit(r.LinkPolicy), limit(r.Policy))
	return overrides
}
