package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sverka/internal/config"
)

// linksFile is --links. Each link gets a fresh set of the agent's flags. A flag takes its value from the first of these
// that gives one: the command line, the link, its side's defaults, the defaults, the flag's variable.
type linksFile struct {
	path  string
	typed []config.Setting // on the command line
	links *config.Links
}

// agentsOr prepares the agents of the file or, without one, the agent that the command's own flags describe.
func (l *linksFile) agentsOr(own *agentFlags, cmd *cobra.Command) ([]*linkAgent, error) {
	if l.path == "" {
		a, err := own.prepare(cmd.Context(), cmd.ErrOrStderr())
		return []*linkAgent{a}, err
	}
	decoder, err := own.encoding.decoder()
	if err != nil {
		return nil, err
	}
	l.links, err = config.LoadLinks(l.path, decoder, linkFlags())
	if err != nil {
		return nil, err
	}
	var agents []*linkAgent
	claimed := map[string]int{}
	for _, link := range l.links.Links {
		a, err := l.prepare(cmd, link)
		if err != nil {
			return nil, err
		}
		for _, claim := range claimsOf(a) {
			if first, taken := claimed[claim]; taken {
				return nil, l.links.Errorf(link.Line, "the link at line %d already has %s", first, claim)
			}
			claimed[claim] = link.Line
		}
		agents = append(agents, a)
	}
	return agents, nil
}

func (l *linksFile) prepare(parent *cobra.Command, link config.Link) (*linkAgent, error) {
	// The side chooses among the defaults, so it is found first.
	f, err := l.flagsFrom(parent, slices.Concat(l.typed, link.Settings, l.links.Defaults))
	if err != nil {
		return nil, err
	}
	settings := slices.Concat(l.typed, link.Settings, l.links.SideDefaults[string(f.side)], l.links.Defaults)
	f, err = l.flagsFrom(parent, settings)
	if err != nil {
		return nil, err
	}
	a, err := f.prepare(parent.Context(), parent.ErrOrStderr())
	if err == nil {
		return a, nil
	}
	line := cmp.Or(lineOfFlagIn(err.Error(), settings), link.Line)
	if f.link.SourceID == "" {
		return nil, l.links.Errorf(line, "%w", err)
	}
	return nil, l.links.Errorf(line, "link %s: %w", f.link, err)
}

// flagsFrom returns new flags, each with the first of its settings.
func (l *linksFile) flagsFrom(parent *cobra.Command, settings []config.Setting) (*agentFlags, error) {
	cmd := &cobra.Command{}
	cmd.SetErr(parent.ErrOrStderr())
	f := addAgentFlags(cmd)
	for _, setting := range settings {
		flag := cmd.Flags().Lookup(setting.Flag.Text)
		if flag == nil || flag.Changed { // nil for the flags of the process, such as --links
			continue
		}
		flag.Changed = true
		for _, value := range setting.Values {
			if flag.Value.Set(value.Text) != nil {
				return nil, l.links.Errorf(value.Written.Line, "%s must be %s, not %q", flag.Name, formOf(flag), value.Written.Text)
			}
		}
	}
	return f, applyEnvironment(cmd.Flags())
}

func formOf(flag *pflag.Flag) string {
	switch flag.Value.Type() {
	case "bool":
		return "true or false"
	case "duration":
		return "a time such as 90s, 5m or 4h"
	case "int", "int64":
		return "a whole number"
	}
	return "a valid " + flag.Value.Type()
}

func linkFlags() config.LinkFlags {
	cmd := &cobra.Command{}
	addAgentFlags(cmd)
	names := config.LinkFlags{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_, repeats := flag.Value.(pflag.SliceValue)
		names[flag.Name] = repeats
	})
	return names
}

// givenFlags returns the flags that have been set, as settings with no line.
func givenFlags(flags *pflag.FlagSet) []config.Setting {
	var settings []config.Setting
	flags.Visit(func(flag *pflag.Flag) {
		texts := []string{flag.Value.String()}
		if list, repeats := flag.Value.(pflag.SliceValue); repeats {
			texts = list.GetSlice()
		}
		setting := config.Setting{Flag: config.Name{Text: flag.Name}}
		for _, text := range texts {
			setting.Values = append(setting.Values, config.Value{Text: text})
		}
		settings = append(settings, setting)
	})
	return settings
}

// flagAtStart matches a message that is about one flag. One that begins with a list of flags does not match.
var flagAtStart = regexp.MustCompile(`^(?:read )?--([a-z0-9-]+)[ :]`)

// lineOfFlagIn returns the line that sets the flag which a message is about, or 0.
func lineOfFlagIn(message string, settings []config.Setting) int {
	match := flagAtStart.FindStringSubmatch(message)
	for _, setting := range settings {
		if match != nil && setting.Flag.Text == match[1] {
			return setting.Flag.Line
		}
	}
	return 0
}

// claimsOf lists what no two agents can share: their side of the link, and the files that they replace.
func claimsOf(a *linkAgent) []string {
	f := a.flags
	claims := []string{fmt.Sprintf("the %s of %s on %s", f.side, f.link, a.broker.URL)}
	for _, path := range append([]string{f.DiffOut}, f.explain.reports...) {
		if path != "" {
			claims = append(claims, "the file "+filepath.Clean(path))
		}
	}
	return claims
}
