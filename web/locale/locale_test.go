package locale

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// catalog maps an id to its texts by plural form. A message without plurals has the one form "".
func catalog(t *testing.T, code string) map[string]map[string]string {
	t.Helper()
	names, err := fs.Glob(catalogs, code+"/*.yaml")
	require.NoError(t, err)
	var joined []byte
	for _, name := range names {
		file, err := catalogs.ReadFile(name)
		require.NoError(t, err)
		joined = append(joined, file...)
	}
	var nodes map[string]yaml.Node
	require.NoError(t, yaml.Unmarshal(joined, &nodes), "an id stands in one file only")
	messages := map[string]map[string]string{}
	for id, node := range nodes {
		forms := map[string]string{}
		if node.Kind == yaml.ScalarNode {
			forms[""] = node.Value
		} else {
			require.NoError(t, node.Decode(&forms))
		}
		messages[id] = forms
	}
	return messages
}

func placeholders(text string) []string {
	return slices.Sorted(slices.Values(regexp.MustCompile(`\{\w+\}`).FindAllString(text, -1)))
}

func TestEveryLanguageHasEveryMessageAndForm(t *testing.T) {
	english := catalog(t, "en")
	pluralForms := map[string][]string{"en": {"one", "other"}, "ru": {"few", "many", "one"}}
	for _, language := range Languages() {
		messages := catalog(t, language.Code)
		require.ElementsMatch(t, slices.Collect(maps.Keys(english)), slices.Collect(maps.Keys(messages)), language.Code)
		for id, forms := range messages {
			want, model := []string{""}, english[id][""]
			if model == "" {
				want, model = pluralForms[language.Code], english[id]["other"]
			}
			require.Equal(t, want, slices.Sorted(maps.Keys(forms)), "%s %s", language.Code, id)
			for form, text := range forms {
				require.NotEmpty(t, text, "%s %s", language.Code, id)
				require.Equal(t, placeholders(model), placeholders(text), "%s %s %s", language.Code, id, form)
			}
		}
	}
}

// A rarely drawn branch of a page would show a mistyped id only to a user, so the source is searched as well.
func TestEveryIDInTheSourceHasAMessage(t *testing.T) {
	english := catalog(t, "en")
	files, err := filepath.Glob("../*.*")
	require.NoError(t, err)
	found := 0
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "_templ.go") {
			continue
		}
		source, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`"#?([a-z_]+\.([a-z_0-9]+))"`).FindAllSubmatch(source, -1) {
			if id, ending := string(match[1]), string(match[2]); !slices.Contains([]string{"css", "csv", "js", "svg"}, ending) {
				require.True(t, english[id] != nil, "%s uses %s", name, id)
				found++
			}
		}
	}
	require.Greater(t, found, 300)
}

func TestRussianPlurals(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0 разделов", 1: "1 раздел", 2: "2 раздела", 5: "5 разделов", 11: "11 разделов", 21: "21 раздел", 112: "112 разделов", 10_004: "10\u00a0004 раздела",
	} {
		require.Equal(t, want, Match("ru").Count("partitions.count", n))
	}
}

func TestChoiceComesBeforeTheBrowsersLanguage(t *testing.T) {
	require.Equal(t, "en", Match("en", "ru-RU,ru;q=0.9").Code)
	require.Equal(t, "ru", Match("", "ru-RU,ru;q=0.9").Code)
	require.Equal(t, "en", Match("nonsense!", "ja").Code)
}

func TestOnlyTheWholeReadsAHundredPercent(t *testing.T) {
	for share, want := range map[float64]string{1: "100%", 0.9999999999999999: "99.99%", 0.99999: "99.99%", 0.29: "29%", 0: "0%"} {
		require.Equal(t, want, Match("en").Percent(share))
	}
}

func TestValueThatLooksLikeAPlaceholderStays(t *testing.T) {
	require.Equal(t, "Not as in revision {keys}: A", Match("en").Text("day.changed_keys", "n", "{keys}", "keys", "A"))
}

func TestRelative(t *testing.T) {
	now := time.Date(2026, 9, 15, 12, 0, 0, 0, time.UTC)
	for gap, want := range map[time.Duration]string{
		-59 * time.Second: "только что", -time.Minute: "1 минуту назад", -47 * time.Hour: "47 часов назад", 72 * time.Hour: "через 3 дня",
	} {
		require.Equal(t, want, Match("ru").Relative(now.Add(gap), now))
	}
}
