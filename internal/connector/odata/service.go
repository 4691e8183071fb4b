package odata

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// callTimeout is long because the first call after a quiet spell waits for 1C to start a session.
	callTimeout    = 10 * time.Minute
	attempts       = 3
	maxAnswerBytes = 256 << 20
)

var (
	errTooLarge = fmt.Errorf("1C's answer is over %d MiB", maxAnswerBytes>>20)
	errPage     = errors.New("1C answered with a web page in place of data; check the address, the user and the password")
)

// service makes the HTTP calls.
type service struct {
	address
	http *http.Client
}

func newService(a address) *service {
	return &service{address: a, http: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute},
		Timeout:   callTimeout,
		// A redirect leads to a sign-in page, or takes the password to an address that the user did not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// call is one request.
type call struct {
	method string
	path   []string // below the root, a segment each
	query  url.Values
	header http.Header
	body   []byte
}

// get reads a resource. It tries again after a fault of the network or a gateway.
func (s *service) get(ctx context.Context, query url.Values, path ...string) ([]byte, error) {
	return retry(ctx, func() ([]byte, error) {
		body, err := s.send(ctx, call{method: http.MethodGet, path: path, query: query})
		if err != nil && !transient(err) {
			return nil, backoff.Permanent(err)
		}
		return body, err
	})
}

func retry[T any](ctx context.Context, try backoff.Operation[T]) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	return backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0))
}

var (
	keepKeySigns = strings.NewReplacer("%28", "(", "%29", ")", "%27", "'", "%2C", ",", "+", "%2B")
	// 1C does not take + for a space.
	spellSpaces = strings.NewReplacer("+", "%20", "%24", "$")
)

func (s *service) locate(c call) string {
	target := s.root.String()
	for _, segment := range c.path {
		target += "/" + keepKeySigns.Replace(url.PathEscape(segment))
	}
	if len(c.query) > 0 {
		target += "?" + spellSpaces.Replace(c.query.Encode())
	}
	return target
}

// send makes a call once, and returns the whole body of its answer, without a byte order mark.
func (s *service) send(ctx context.Context, c call) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, s.locate(c), bytes.NewReader(c.body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.header)
	if s.user != nil {
		password, _ := s.user.Password()
		request.SetBasicAuth(s.user.Username(), password)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach 1C at %s: %w", s.root.Host, errors.Unwrap(err)) // without the long URL
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	if err != nil {
		return nil, fmt.Errorf("1C's answer broke off: %w", err)
	}
	if len(body) > maxAnswerBytes {
		return nil, errTooLarge
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case !c.succeeded(response.StatusCode):
		return nil, parseRefusal(response.StatusCode, body)
	case isPage(body) && bytes.Contains(body, []byte(platformError)):
		return nil, fmt.Errorf("%w: %s", errPage, pageText(body))
	case isPage(body):
		return nil, errPage
	}
	return body, nil
}

func (c call) succeeded(status int) bool {
	return status == http.StatusOK || c.method != http.MethodGet && (status == http.StatusCreated || status == http.StatusNoContent)
}

// transient leaves out 500, which from 1C is a refusal that would only be repeated.
func transient(err error) bool {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status == http.StatusTooManyRequests || r.status >= http.StatusBadGateway && r.status <= http.StatusGatewayTimeout
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, errTooLarge) && !errors.Is(err, errPage)
}

// maybeTooHeavy says that a smaller page might succeed.
func maybeTooHeavy(err error) bool {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status == http.StatusRequestEntityTooLarge || r.status >= http.StatusInternalServerError
	}
	return errors.Is(err, errTooLarge)
}
