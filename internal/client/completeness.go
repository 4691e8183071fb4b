package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"sverka/internal/protocol"
)

func datasetPath(name string) string { return "/datasets/" + url.PathEscape(name) }

func dayPath(day protocol.DayKey) string {
	return datasetPath(day.Dataset) + "/days/" + url.PathEscape(string(day.Date))
}

// Dataset reads a dataset.
func (c *Client) Dataset(ctx context.Context, name string) (protocol.Dataset, error) {
	return call[protocol.Dataset](ctx, c, request{method: http.MethodGet, path: datasetPath(name)})
}

// PutDataset makes a dataset, or replaces its settings.
func (c *Client) PutDataset(ctx context.Context, name string, settings protocol.DatasetSettings) (protocol.Dataset, error) {
	return call[protocol.Dataset](ctx, c, request{method: http.MethodPut, path: datasetPath(name), body: settings})
}

// Roster reads the roster in force on a day.
func (c *Client) Roster(ctx context.Context, day protocol.DayKey) (protocol.Roster, error) {
	return call[protocol.Roster](ctx, c, request{method: http.MethodGet, path: dayPath(day) + "/roster"})
}

// PutRoster stores a snapshot of the roster.
func (c *Client) PutRoster(ctx context.Context, name string, roster protocol.Roster) error {
	_, err := call[protocol.Roster](ctx, c, request{method: http.MethodPut, path: datasetPath(name) + "/roster", body: roster})
	return err
}

// PreviewPlan says what PutPlan would replace. It needs no right to change the roster.
func (c *Client) PreviewPlan(ctx context.Context, name string, plan protocol.RosterPlan) (protocol.PlanOutcome, error) {
	return call[protocol.PlanOutcome](ctx, c, request{method: http.MethodPost, path: datasetPath(name) + "/roster/plan/preview", body: plan})
}

// PutPlan replaces the rosters of a range of days.
func (c *Client) PutPlan(ctx context.Context, name string, plan protocol.RosterPlan) (protocol.PlanOutcome, error) {
	return call[protocol.PlanOutcome](ctx, c, request{method: http.MethodPut, path: datasetPath(name) + "/roster/plan", body: plan})
}

// Detail reads all that the broker knows of a day.
func (c *Client) Detail(ctx context.Context, day protocol.DayKey) (protocol.DayDetail, error) {
	return call[protocol.DayDetail](ctx, c, request{method: http.MethodGet, path: dayPath(day) + "/detail"})
}

// ReplaceParts records all that one producer has for a day, and returns the verdict.
func (c *Client) ReplaceParts(ctx context.Context, day protocol.DayKey, listing protocol.PartListing) (protocol.Verdict, error) {
	return call[protocol.Verdict](ctx, c, request{method: http.MethodPut, path: dayPath(day) + "/parts", body: listing})
}

// Publish publishes a day. A day that may not be published returns a *protocol.NotReady.
func (c *Client) Publish(ctx context.Context, day protocol.DayKey, set protocol.PublishRequest) (protocol.Publication, error) {
	publication, err := call[protocol.Publication](ctx, c, request{method: http.MethodPost, path: dayPath(day) + "/publish", body: set})
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusConflict {
		if notReady := new(protocol.NotReady); json.Unmarshal(refusal.Body, notReady) == nil {
			return publication, notReady
		}
	}
	return publication, err
}

// Current reads the latest revision of the latest published day.
func (c *Client) Current(ctx context.Context, name string) (protocol.Publication, error) {
	return call[protocol.Publication](ctx, c, request{method: http.MethodGet, path: datasetPath(name) + "/current"})
}
