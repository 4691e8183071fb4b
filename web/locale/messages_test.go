package locale

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// messageSources are the folders of internal whose messages can reach a page.
var messageSources = []string{
	"protocol",
	"agent/explain/pattern",
	"daycheck",
	"broker/auth",
	"broker/completeness",
	"broker/ledger",
	"broker/links",
	"broker/reconcile",
	"broker/replication",
	"broker/overview.go",
}

// onlyForClients are the files there whose refusals answer calls that no page makes.
var onlyForClients = []string{
	"protocol/report.go",
	"protocol/task.go",
	"broker/reconcile/answers.go",
	"broker/reconcile/reports.go",
	"broker/reconcile/tasks.go",
	"broker/reconcile/round/answer.go",
	"broker/reconcile/round/receive.go",
	"broker/reconcile/round/report.go",
	"broker/replication/export.go",
	"broker/replication/inventory.go",
	"broker/replication/missing.go",
	"broker/replication/notes.go",
	"broker/replication/post.go",
	"broker/replication/validate.go",
}

func parseMessageSources(t *testing.T) map[string]*ast.File {
	t.Helper()
	internal := os.DirFS("../../internal")
	files := map[string]*ast.File{}
	for _, folder := range messageSources {
		require.NoError(t, fs.WalkDir(internal, folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || slices.Contains(onlyForClients, name) {
				return err
			}
			files[name], err = parser.ParseFile(token.NewFileSet(), "../../internal/"+name, nil, parser.SkipObjectResolution)
			return err
		}))
	}
	return files
}

// formatPositions finds the functions that make messages, which are those with a parameter named format.
func formatPositions(files map[string]*ast.File) map[string]int {
	positions := map[string]int{}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			function, ok := node.(*ast.FuncDecl)
			if !ok {
				continue
			}
			var names []string
			for _, field := range function.Type.Params.List {
				for _, name := range field.Names {
					names = append(names, name.Name)
				}
			}
			if position := slices.Index(names, "format"); position >= 0 {
				positions[function.Name.Name] = position
			}
		}
	}
	return positions
}

func calledName(call *ast.CallExpr) string {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		return function.Name
	case *ast.SelectorExpr:
		return function.Sel.Name
	}
	return ""
}

// literalText joins the string literals of an expression.
func literalText(expression ast.Expr) string {
	var text strings.Builder
	for node := range ast.Preorder(expression) {
		if literal, ok := node.(*ast.BasicLit); ok {
			part, _ := strconv.Unquote(literal.Value) // a number adds nothing
			text.WriteString(part)
		}
	}
	return text.String()
}

func TestEveryMessageOfTheLayersIsTranslated(t *testing.T) {
	files := parseMessageSources(t)
	positions := formatPositions(files)
	var lacking []string
	found := 0
	for name, file := range files {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			position, makesMessage := positions[calledName(call)]
			if !makesMessage || position >= len(call.Args) {
				continue
			}
			format := literalText(call.Args[position])
			if !strings.ContainsFunc(fixedText(format), unicode.IsLetter) {
				continue
			}
			found++
			if !slices.ContainsFunc(Match("ru").translations, func(known translation) bool { return known.format == format }) {
				lacking = append(lacking, fmt.Sprintf("%q: \"\" # %s", format, name))
			}
		}
	}
	require.Greater(t, found, 50)
	if len(lacking) > 0 {
		slices.Sort(lacking)
		t.Errorf("translate these in a file of web/locale/ru/messages:\n%s", strings.Join(lacking, "\n"))
	}
}

func TestTranslationsUseEachArgumentAndNoOther(t *testing.T) {
	for _, known := range Match("ru").translations {
		var used, want []string
		for _, ref := range argumentRef.FindAllStringSubmatch(known.text, -1) {
			used = append(used, ref[1])
		}
		for i := range known.pattern.NumSubexp() {
			want = append(want, strconv.Itoa(i+1))
		}
		slices.Sort(used)
		assert.Equal(t, want, slices.Compact(used), known.format)
		assert.NotEmpty(t, known.text, known.format)
		assert.NotEmpty(t, fixedText(known.format), "%s would match any message", known.format)
	}
}

func TestMessage(t *testing.T) {
	for english, want := range map[string]string{
		`name is required and cannot be empty`:       `имя: нужно заполнить`,
		`there is no user with the name "{1} \" %s"`: `нет пользователя с именем "{1} \" %s"`,
		`there is no user with the name "name"`:      `нет пользователя с именем "name"`,
		`ERROR: deadlock detected`:                   `ERROR: deadlock detected`,
	} {
		got, known := Match("ru").Message(english)
		require.Equal(t, want, got)
		require.Equal(t, want != english, known)
		same, _ := Match("en").Message(english)
		require.Equal(t, english, same)
	}
}
