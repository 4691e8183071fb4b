// Package client is the Go client of the broker's API.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/protocol"
)

const (
	// retryPeriod is how long a call is repeated while a broker that has answered before is away.
	retryPeriod = 45 * time.Second
	// firstRetryPeriod is the same for a broker that never has, whose address is more likely wrong.
	firstRetryPeriod = 2 * time.Second
	// busyRetryPeriod is the same for a broker that works, but has no room for the call.
	busyRetryPeriod = 15 * time.Minute
	// callTimeout ends a call whose connection died without a word.
	callTimeout = 5 * time.Minute
)

// Client calls one broker with one token. It is safe for concurrent use.
type Client struct {
	base, token string
	http        *http.Client
	answered    atomic.Bool
}

// New makes a client of the broker at base. A nil tlsConfig trusts the system's certificate authorities.
func New(base, token string, tlsConfig *tls.Config) *Client {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: 30 * time.Second,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
	}
	return &Client{base: strings.TrimRight(base, "/"), token: token, http: &http.Client{Transport: transport, Timeout: callTimeout}}
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// request is one call. It must be safe to repeat.
type request struct {
	method, path   string
	query          url.Values
	body           any
	idempotencyKey string
}

// call sends the request, again with back-off while the broker is away, and decodes the answer. A 204 returns the zero T.
func call[T any](ctx context.Context, c *Client, r request) (answer T, err error) {
	body, err := encode(r.body)
	if err != nil {
		return answer, fmt.Errorf("encode %s: %w", r.path, err)
	}
	data, err := c.sendWithRetries(ctx, r, body)
	if err != nil || len(data) == 0 {
		return answer, err
	}
	if batch, ok := any(&answer).(*batchAnswer); ok && batch.decode(data) {
		return answer, nil
	}
	if err := json.Unmarshal(data, &answer, jsontext.AllowDuplicateNames(true)); err != nil {
		return answer, fmt.Errorf("the answer to %s is not a Sverka broker's: %w", r.path, err)
	}
	return answer, nil
}

func encode(body any) ([]byte, error) {
	switch body := body.(type) {
	case nil:
		return nil, nil
	case *packetBody:
		return body.encode()
	case protocol.Answers:
		return encodeAnswers(body)
	default:
		return json.Marshal(body, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	}
}

func (c *Client) sendWithRetries(ctx context.Context, r request, body []byte) ([]byte, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 50 * time.Millisecond
	pauses.MaxInterval = 3 * time.Second
	var firstFailure time.Time // not the call's start, since a long poll may have taken its time
	for {
		data, err := c.send(ctx, r, body)
		if err == nil {
			return data, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !transient(err) {
			return nil, err
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		left := c.retryPeriodFor(err) - time.Since(firstFailure)
		if left <= 0 {
			return nil, err
		}
		// The random back-off is added so that calls which were refused together do not return together.
		pause := min(retryAfter(err), left) + pauses.NextBackOff()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *Client) retryPeriodFor(err error) time.Duration {
	if protocol.IsBusy(err) {
		return busyRetryPeriod
	}
	if c.answered.Load() {
		return retryPeriod
	}
	return firstRetryPeriod
}

// retryAfter is the pause that the broker, or a proxy before it, asked for.
func retryAfter(err error) time.Duration {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok && problem.RetryAfter > 0 {
		return time.Duration(problem.RetryAfter) * time.Second
	}
	return 0
}

func transient(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return false
	}
	switch protocol.StatusOf(err) {
	case 0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}

func (c *Client) send(ctx context.Context, r request, body []byte) ([]byte, error) {
	address := c.base + r.path
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(body))
	if err != nil {
		return nil, c.unreachable(err)
	}
	req.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	if r.idempotencyKey != "" {
		req.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return nil, c.unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()

	data := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), protocol.MaxBodyBytes)+bytes.MinRead))
	if _, err := io.Copy(data, response.Body); err != nil {
		return nil, c.unreachable(err)
	}
	c.answered.Store(true)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, refusal(r, response, data.Bytes())
	}
	return data.Bytes(), nil
}

// unreachable leaves out the URL that net/http quotes, which may hold a token as its password.
func (c *Client) unreachable(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if base, bad := url.Parse(c.base); bad == nil && base.Host != "" {
		return fmt.Errorf("cannot reach the broker at %s: %w", base.Host, err)
	}
	return errors.New("the broker's address must be a URL such as http://127.0.0.1:8080")
}
