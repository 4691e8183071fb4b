package api_test

import (
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/broker/api"
	"sverka/internal/testkit/brokertest"
)

type documentedContent struct {
	Content map[string]struct{ Example any }
}

// operation is a route as the OpenAPI document has it.
type operation struct {
	method, path string
	OperationID  string
	Summary      string
	Security     []any
	Parameters   []struct{ Name, In string }
	RequestBody  documentedContent
	Responses    map[string]documentedContent
}

func (o operation) String() string { return o.method + " " + o.path }

func (o operation) example() any { return o.RequestBody.Content["application/json"].Example }

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

// address fills the path's placeholders, and adds those of values that the route takes in its query.
func (o operation) address(values map[string]string) string {
	address := placeholder.ReplaceAllStringFunc(o.path, func(name string) string {
		if value, ok := values[strings.Trim(name, "{}")]; ok {
			return value
		}
		return "x"
	}) + "?"
	for _, p := range o.Parameters {
		if value, ok := values[p.Name]; ok && p.In == "query" {
			address += p.Name + "=" + value + "&"
		}
	}
	return address
}

func operations(t *testing.T, s *brokertest.Server) []operation {
	t.Helper()
	document := brokertest.Call[struct {
		Paths map[string]map[string]operation
	}](t, s.As(""), "GET", "/openapi.json", nil)
	var all []operation
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(document.Paths[path])) {
			o := document.Paths[path][method]
			o.method, o.path = strings.ToUpper(method), path
			all = append(all, o)
		}
	}
	return all
}

func TestEveryRouteIsDocumentedWithExamples(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	var served, documented []string
	for _, r := range api.New(s.Services, slog.Default()).Routes() {
		served = append(served, r.Method+" "+r.Path)
	}
	for _, o := range operations(t, s) {
		documented = append(documented, placeholder.ReplaceAllString(o.String(), ":$1"))
		require.NotEmpty(t, o.Summary, o.String())
		for _, part := range append(slices.Collect(maps.Values(o.Responses)), o.RequestBody) {
			for _, content := range part.Content {
				require.NotNil(t, content.Example, o.String())
			}
		}
		for _, name := range placeholder.FindAllStringSubmatch(o.path, -1) {
			require.Contains(t, o.Parameters, struct{ Name, In string }{name[1], "path"}, o.String())
		}
	}
	require.ElementsMatch(t, served, documented)
}

// sampleValues are those of the document's own examples.
func sampleValues() map[string]string {
	return map[string]string{"source_id": "src-1c-prod", "target_id": "default", "side": "source", "name": "sales", "date": "2026-09-15"}
}

// An example may name a packet or a task that does not exist, but must be one that the route can take.
func TestExamplesAreValidRequests(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	for _, o := range operations(t, s) {
		if o.example() != nil {
			answer := s.Do(t, o.method, o.address(sampleValues()), o.example())
			if !slices.Contains([]int{200, 204, 404, 409}, answer.Status) {
				t.Errorf("%s: %s", o, answer.Body)
			}
		}
	}
}

// spoil calls visit with value changed in one place, for each of its places.
func spoil(value, bad any, visit func(any)) {
	visit(bad)
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			spoil(member, bad, func(changed any) {
				clone := maps.Clone(value)
				clone[name] = changed
				visit(clone)
			})
		}
	case []any:
		for i, item := range value {
			spoil(item, bad, func(changed any) { visit(slices.Replace(slices.Clone(value), i, i+1, changed)) })
		}
	}
}

func TestNoBadValueInAnyPlaceOfAnyRouteIsAServerError(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	all := operations(t, s)
	for _, o := range all { // so that the spoiled calls get past "not found"
		if o.example() != nil {
			s.Do(t, o.method, o.address(sampleValues()), o.example())
		}
	}
	try := func(o operation, values map[string]string, body any) {
		if answer := s.Do(t, o.method, o.address(values), body); answer.Status >= http.StatusInternalServerError || answer.Status >= 400 && len(answer.Body) > 4000 {
			t.Errorf("%s with %.200v and %.200v: %.300s", o, values, body, answer.Body)
		}
	}
	long := strings.Repeat("x", 9000)
	for _, o := range all {
		require.Contains(t, s.Refused(t, 422, o.method, o.address(sampleValues())+"surplus=1", o.example()), "surplus")
		for _, p := range o.Parameters {
			for _, bad := range []string{"%00", "%FF", long, "-1", "9223372036854775807"} {
				if p.Name != "wait" {
					values := sampleValues()
					values[p.Name] = bad
					try(o, values, o.example())
				}
			}
		}
		if o.example() == nil {
			continue
		}
		for _, bad := range []any{nil, "", "a\x00b", long, -1, json.Number("9223372036854775807"), json.Number("1e300"), []any{nil}, map[string]any{}} {
			spoil(o.example(), bad, func(body any) { try(o, sampleValues(), body) })
		}
	}
}
