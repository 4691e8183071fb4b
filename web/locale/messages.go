package locale

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The layers write their messages in English, for the API, and store some of them. So a message is recognised
// by its text. The files in a language's messages folder map the format that made it to a translation:
//
//	"%s is %d bytes long; the limit is %d": "{1:message}: длина {2} байт, а предел — {3}"
//
// {2} is the second argument as it was printed. {1:message} is the first, translated in its turn if it is known.
var (
	formatVerb  = regexp.MustCompile(`%[-+#0-9.]*[a-zA-Z%]`)
	argumentRef = regexp.MustCompile(`\{(\d)(:message)?\}`)
)

type translation struct {
	format  string
	pattern *regexp.Regexp
	text    string
}

// Message translates a message of a layer. One that it does not know, such as a database's, is returned as it is, with false.
func (l *Locale) Message(english string) (string, bool) {
	for _, t := range l.translations {
		arguments := t.pattern.FindStringSubmatch(english)
		if arguments == nil {
			continue
		}
		return argumentRef.ReplaceAllStringFunc(t.text, func(ref string) string {
			parts := argumentRef.FindStringSubmatch(ref)
			index, _ := strconv.Atoi(parts[1]) // one digit
			if parts[2] == "" {
				return arguments[index]
			}
			inner, _ := l.Message(arguments[index])
			return inner
		}), true
	}
	return english, false
}

// loadTranslations returns those with the most fixed text first, so that the most exact one is found.
func loadTranslations(code string) ([]translation, error) {
	names, err := fs.Glob(catalogs, code+"/messages/*.yaml")
	if err != nil {
		return nil, err
	}
	var all []translation
	for _, name := range names {
		file, err := catalogs.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var texts map[string]string
		if err := yaml.Unmarshal(file, &texts); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for format, text := range texts {
			all = append(all, translation{format: format, pattern: patternOf(format), text: text})
		}
	}
	slices.SortStableFunc(all, func(a, b translation) int {
		return cmp.Or(len(fixedText(b.format))-len(fixedText(a.format)), strings.Compare(a.format, b.format))
	})
	return all, nil
}

func fixedText(format string) string { return formatVerb.ReplaceAllString(format, "") }

// patternOf matches what format prints, with a group for each argument.
func patternOf(format string) *regexp.Regexp {
	verbs := formatVerb.FindAllString(format, -1)
	var pattern strings.Builder
	for i, fixed := range formatVerb.Split(format, -1) {
		pattern.WriteString(regexp.QuoteMeta(fixed))
		if i < len(verbs) {
			pattern.WriteString(patternOfVerb(verbs[i]))
		}
	}
	return regexp.MustCompile(`(?s)^` + pattern.String() + `$`)
}

func patternOfVerb(verb string) string {
	switch verb[len(verb)-1] {
	case '%':
		return `%`
	case 'd':
		return `(-?\d+)`
	case 'q':
		return `("(?:[^"\\]|\\.)*")`
	}
	return `(.*?)`
}
