package client

import (
	"context"
	"net/http"
	"net/url"

	"sverka/internal/protocol"
)

// CreateToken issues a token.
func (c *Client) CreateToken(ctx context.Context, token protocol.NewToken) (protocol.IssuedToken, error) {
	return call[protocol.IssuedToken](ctx, c, request{method: http.MethodPost, path: "/tokens", body: token})
}

// Waive makes a required key optional for one day.
func (c *Client) Waive(ctx context.Context, day protocol.DayKey, key, reason string) error {
	path := dayPath(day) + "/waivers/" + url.PathEscape(key)
	_, err := call[protocol.Verdict](ctx, c, request{method: http.MethodPut, path: path, body: protocol.WaiverRequest{Reason: reason}})
	return err
}

// Configure merges a patch into the link's settings.
func (l *Link) Configure(ctx context.Context, patch protocol.SettingsPatch) error {
	return l.tell(ctx, http.MethodPatch, l.path(), patch)
}

// Decide records a decision on the link's discrepancies that match its filter.
func (l *Link) Decide(ctx context.Context, decision protocol.DecisionRequest) error {
	decision.LinkKey = l.Key
	return l.tell(ctx, http.MethodPost, "/reconcile/decisions", decision)
}
