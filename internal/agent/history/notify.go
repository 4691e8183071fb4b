package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/protocol"
	"sverka/internal/words"
)

const (
	notifyTimeout = 10 * time.Second
	notifyTries   = 3

	// namedTables is how many of the tables that differ a notice names.
	namedTables = 5
)

// notice is what a webhook is sent. Chats such as Slack and Mattermost show its text.
type notice struct {
	Run     string              `json:"run"`
	Outcome protocol.RunOutcome `json:"outcome"`
	Text    string              `json:"text"`
}

// CheckNotifyURL refuses what cannot be posted to. It does not repeat the URL, which is often a secret.
func CheckNotifyURL(address string) error {
	parsed, err := url.Parse(address)
	if address != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("--notify must be a URL that begins with http:// or https://")
	}
	return nil
}

// isNews reports whether a run is worth a notice, given the outcome of the one before, if that is known.
func isNews(run protocol.Run, previous protocol.RunOutcome) bool {
	if run.Outcome != protocol.RunEqual {
		return true
	}
	return !run.Partial && previous != "" && previous != protocol.RunEqual
}

func notify(ctx context.Context, address string, run protocol.Run, previous protocol.RunOutcome) error {
	if address == "" || !isNews(run, previous) {
		return nil
	}
	body, err := json.Marshal(notice{Run: run.ID, Outcome: run.Outcome, Text: noticeText(run)}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	try := func() (struct{}, error) { return struct{}{}, post(ctx, address, body) }
	if _, err := backoff.Retry(ctx, try, backoff.WithMaxTries(notifyTries)); err != nil {
		return fmt.Errorf("--notify was not delivered: %w", err)
	}
	return nil
}

// post's errors leave out the URL.
func post(ctx context.Context, address string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return backoff.Permanent(errors.New("the URL is malformed"))
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true

	// A redirect would turn the POST into a GET, whose success would mean nothing.
	sender := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := sender.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	if err != nil {
		return err
	}
	_ = response.Body.Close()

	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	refusal := fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	if response.StatusCode < http.StatusInternalServerError && response.StatusCode != http.StatusTooManyRequests {
		return backoff.Permanent(refusal)
	}
	return refusal
}

// noticeText holds names and counts, and no row.
func noticeText(run protocol.Run) string {
	text := fmt.Sprintf("sverka %s, %s → %s: %s.", run.Command, run.SourceID, run.TargetID, verdictText(run))
	if run.Applied > 0 {
		text += fmt.Sprintf(" It wrote %s.", words.Count(run.Applied, "row"))
	}
	return text + " Run " + run.ID
}

func verdictText(run protocol.Run) string {
	switch {
	case run.Outcome == protocol.RunInterrupted:
		return "interrupted"
	case run.Outcome == protocol.RunFailed:
		return "failed: " + run.Error
	case run.Outcome == protocol.RunDiffers:
		return differencesText(run)
	case run.Incremental:
		return "loading works again"
	case run.Command == protocol.CommandApply || run.Command == protocol.CommandUndo:
		return "done"
	default:
		return "equal again, in " + words.Count(run.Totals.Tables, "table")
	}
}

func differencesText(run protocol.Run) string {
	var parts, tables []string
	for i := range run.Tables {
		if run.Tables[i].Differences() > 0 {
			tables = append(tables, run.Tables[i].Entity)
		}
	}
	if len(tables) > namedTables {
		tables = append(tables[:namedTables], fmt.Sprintf("and %d more", len(tables)-namedTables))
	}
	if len(tables) > 0 {
		parts = append(parts, words.Count(run.Totals.Differences, "difference")+" in "+strings.Join(tables, ", "))
	}
	if run.Refused > 0 {
		parts = append(parts, words.Count(run.Refused, "row")+" could not be written")
	}
	if len(parts) == 0 {
		return "differs"
	}
	return strings.Join(parts, "; ")
}
