package api

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

type envelope struct {
	Reports []protocol.Report  `json:"reports,omitempty"`
	Body    stdjson.RawMessage `json:"body,omitempty"`
	Digests []byte             `json:"digests,omitempty"`
	Ratio   float64            `json:"ratio,omitzero"`
}

func admitAndDecode(data []byte, target any) error {
	if err := listLimitsOf(reflect.TypeOf(target), "").admit(context.Background(), data); err != nil {
		return err
	}
	return decode(data, target)
}

var badJSON = []struct {
	input  string
	status int
	detail string
}{
	{`{`, 400, "not JSON: unexpected EOF"},
	{`{} {}`, 400, "not JSON"},
	{`{"ratio": "wrong, and then cut`, 400, "not JSON"},
	{"{\"body\": \"\xc7\xe0\xea\xe0\xe7\"}", 400, "not valid UTF-8, from byte 10"},
	{"{\"body\": \"raw \x00\"}", 400, "not JSON"},
	{strings.Repeat("[", 100_000), 400, "nesting is deeper than the limit"},
	{`{"body":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + `}`, 400, "nesting is deeper than the limit"},
	{`[]`, 422, "the body must be an object"},
	{`{"Ratio": 1}`, 422, "unknown field Ratio"},
	{`{"` + strings.Repeat("я", 5000) + `": 1}`, 422, "unknown field яяя"},
	{`{"ratio": 1e999}`, 422, "ratio must be a finite number"},
	{`{"digests": "???"}`, 422, "digests: illegal base64"},
	{`{"reports": {}}`, 422, "reports must be a list"},
	{`{"reports": [{}, {"count": "many"}]}`, 422, "reports[1].count must be a whole number"},
	{`{"reports": [{"count": 1.5}]}`, 422, "reports[0].count must be a whole number"},
	{`{"reports": [{"count": 1` + strings.Repeat("0", 5000) + `}]}`, 422, "reports[0].count must be a whole number, at most 9223372036854775807"},
	{`{"reports": [{"confirm": "yes"}]}`, 422, "reports[0].confirm must be true or false"},
	{`{"reports": [{"entity": 5}]}`, 422, "reports[0].entity must be a string"},
	{`{"reports": [{"entity": "\ud800"}]}`, 422, "reports[0].entity holds half of a surrogate pair"},
	{`{"reports": [{"items": [{"uid": true}]}]}`, 422, "reports[0].items[0].uid: want a string or a number"},
	{`{"reports": [{"errors": [{"mesage": "x"}]}]}`, 422, "unknown field reports[0].errors[0].mesage"},
}

func TestBadJSONIsExplained(t *testing.T) {
	for _, c := range badJSON {
		err := admitAndDecode([]byte(c.input), new(envelope))
		require.ErrorContains(t, err, c.detail)
		require.Equal(t, c.status, protocol.StatusOf(err), c.detail)
	}
}

func TestUsersJSONPassesUntouched(t *testing.T) {
	for _, body := range []string{
		`{"n":9007199254740993,"price":1.10,"big":1e400,"zero":-0.0}`,
		`{"b":1,"a":2,"b":3}`,
		`["\u0000","\ud800","\u00e9é","<&>\/","` + "\u2028" + `"]`,
	} {
		text := `{"body":` + body + `}`
		var decoded envelope
		require.NoError(t, admitAndDecode([]byte(text), &decoded))
		again, err := encode(decoded)
		require.NoError(t, err)
		require.Equal(t, text, string(again))
	}
}

func TestAnswersHaveListsAndUTCTimes(t *testing.T) {
	moscow := time.Date(2026, 9, 15, 13, 0, 0, 0, time.FixedZone("MSK", 3*3600))
	data, err := encode(struct {
		protocol.Page[string]
		At *time.Time `json:"at"`
	}{At: &moscow})
	require.NoError(t, err)
	require.JSONEq(t, `{"items": [], "next_cursor": null, "at": "2026-09-15T10:00:00Z"}`, string(data))
}

// FuzzDecode holds the decoder to the standard library's idea of JSON: 400 exactly for what is not.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"reports": [{"count": 1, "items": [{"uid": 5}], "errors": ["x"]}], "body": {"a": [1]}}`))
	for _, c := range badJSON {
		f.Add([]byte(c.input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		err := admitAndDecode(data, new(envelope))
		require.Equal(t, !stdjson.Valid(data) || !utf8.Valid(data), protocol.StatusOf(err) == http.StatusBadRequest, err)
		if err != nil {
			require.Contains(t, []int{400, 422}, protocol.StatusOf(err))
			require.Less(t, len(err.Error()), 600)
		}
	})
}

// BenchmarkDecode reports how many times faster than encoding/json a long list is read.
func BenchmarkDecode(b *testing.B) {
	report := protocol.Report{Items: make([]protocol.Item, 20_000)}
	for i := range report.Items {
		report.Items[i] = protocol.Item{UID: protocol.Text(fmt.Sprint(i)), BodyHash: fmt.Sprintf("row128:%032x", i)}
	}
	data, err := encode(report)
	require.NoError(b, err)
	var ours, standard time.Duration
	for b.Loop() {
		started := time.Now()
		require.NoError(b, admitAndDecode(data, new(protocol.Report)))
		between := time.Now()
		require.NoError(b, stdjson.Unmarshal(data, new(protocol.Report)))
		ours, standard = ours+between.Sub(started), standard+time.Since(between)
	}
	b.ReportMetric(float64(standard)/float64(ours), "x-encoding/json")
}
