// Package locale says things in the console's languages: messages, plurals, numbers and dates.
package locale

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A language is a folder, with a file for each topic. An id may stand in any one of them.
//
//go:embed */*.yaml */messages/*.yaml
var catalogs embed.FS

// Language is one of the console's languages, with its name in itself.
type Language struct {
	Code string
	Name string
}

// Languages lists what the console speaks. The first is the fallback.
func Languages() []Language { return []Language{{"en", "English"}, {"ru", "Русский"}} }

// Locale speaks one language. It is safe for concurrent use.
type Locale struct {
	Code     string
	messages *i18n.Localizer
	numbers  *message.Printer
	// translations are those of the layers' own messages.
	translations []translation
}

// Commands that serve no page never pay for parsing the catalogs.
var locales = sync.OnceValues(func() ([]*Locale, language.Matcher) {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	var all []*Locale
	var tags []language.Tag
	for _, l := range Languages() {
		if err := load(bundle, l.Code); err != nil {
			panic(fmt.Sprintf("the embedded catalog %s is broken: %v", l.Code, err))
		}
		translations, err := loadTranslations(l.Code)
		if err != nil {
			panic(fmt.Sprintf("the embedded catalog %s is broken: %v", l.Code, err))
		}
		tag := language.Make(l.Code)
		tags = append(tags, tag)
		all = append(all, &Locale{Code: l.Code, messages: i18n.NewLocalizer(bundle, l.Code), numbers: message.NewPrinter(tag), translations: translations})
	}
	return all, language.NewMatcher(tags)
})

func load(bundle *i18n.Bundle, code string) error {
	names, err := fs.Glob(catalogs, code+"/*.yaml")
	if err != nil {
		return err
	}
	for _, name := range names {
		text, err := catalogs.ReadFile(name)
		if err != nil {
			return err
		}
		// The library takes the language and the format from the name.
		if _, err := bundle.ParseMessageFileBytes(text, code+".yaml"); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// Match picks the locale for the first preference that names a known language.
// Each is a language code or an Accept-Language header.
func Match(preferences ...string) *Locale {
	all, matcher := locales()
	_, index := language.MatchStrings(matcher, preferences...)
	return all[index]
}

// Text gives a message. args are pairs of a placeholder's name and its value.
// An unknown id comes back in ⟦brackets⟧, which the tests look for on every page.
func (l *Locale) Text(id string, args ...string) string {
	return l.localize(&i18n.LocalizeConfig{MessageID: id}, args)
}

// Count gives the plural form of a message that suits n, which fills the placeholder {n}.
func (l *Locale) Count(id string, n int64, args ...string) string {
	return l.localize(&i18n.LocalizeConfig{MessageID: id, PluralCount: n}, append([]string{"n", l.Number(n)}, args...))
}

// IsUnknown says that text is what Text or Count gave for an unknown id.
func IsUnknown(text string) bool { return strings.HasPrefix(text, "⟦") }

func (l *Locale) localize(config *i18n.LocalizeConfig, args []string) string {
	text, err := l.messages.Localize(config)
	if err != nil {
		return "⟦" + config.MessageID + "⟧"
	}
	if len(args) == 0 {
		return text
	}
	// One pass, so that a value which looks like a placeholder stays as it is.
	pairs := make([]string, 0, len(args))
	for i := 0; i+1 < len(args); i += 2 {
		pairs = append(pairs, "{"+args[i]+"}", args[i+1])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
