package odata

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
)

const (
	// callTimeout is long because the first call after a quiet spell waits for 1C to start a session.
	callTimeout    = 10 * time.Minute
	attempts       = 3
	maxAnswerBytes = 256 << 20
)

// The codes of 1C's errors that change what to do next.
const (
	codeNoSuchObject = "9"
	codeNoRights     = "20"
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

// refusal is an answer other than 200.
type refusal struct {
	status        int
	code, message string // 1C's own, if it was 1C that answered
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("1C answered %d: %s", r.status, cmp.Or(r.message, http.StatusText(r.status)))
	switch {
	case r.status == http.StatusUnauthorized || r.code == codeNoRights:
		text += "; check the user and the password, and that the user may read every row"
	case r.status == http.StatusNotFound && r.code == "":
		text += "; check the base's name, and that its standard OData interface is published"
	case r.status < http.StatusBadRequest:
		text += "; Sverka follows no redirect, so give it the final address"
	}
	return text
}

// get returns a whole body, without its byte order mark. It tries again after a fault of the network or a gateway.
func (s *service) get(ctx context.Context, resource string, query url.Values) ([]byte, error) {
	target := s.root
	target.Path += "/" + resource
	target.RawPath = strings.NewReplacer("%28", "(", "%29", ")", "%27", "'").Replace(target.EscapedPath())
	// 1C does not take + for a space.
	target.RawQuery = strings.NewReplacer("+", "%20", "%24", "$").Replace(query.Encode())

	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	return backoff.Retry(ctx, func() ([]byte, error) {
		body, err := s.send(ctx, target.String())
		if err != nil && !transient(err) {
			return nil, backoff.Permanent(err)
		}
		return body, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0))
}

func (s *service) send(ctx context.Context, target string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return nil, err
	}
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
	case response.StatusCode != http.StatusOK:
		return nil, parseRefusal(response.StatusCode, body)
	case isPage(body):
		return nil, errPage
	}
	return body, nil
}

// isPage spots the sign-in page that some servers send with status 200.
func isPage(body []byte) bool {
	start := bytes.ToLower(body[:min(len(body), 512)])
	return bytes.HasPrefix(start, []byte("<")) && (bytes.Contains(start, []byte("<html")) || bytes.Contains(start, []byte("<!doctype html")))
}

// parseRefusal reads 1C's error, which comes as JSON or as XML whatever was asked for.
func parseRefusal(status int, body []byte) *refusal {
	var inJSON struct {
		Error struct {
			Code    string `json:"code"`
			Message struct {
				Value string `json:"value"`
			} `json:"message"`
		} `json:"odata.error"`
	}
	var inXML struct {
		Code    string `xml:"code"`
		Message string `xml:"message"`
	}
	_ = json.Unmarshal(body, &inJSON)
	_ = xml.Unmarshal(body, &inXML) // A gateway's own page is neither.
	message := strings.Join(strings.Fields(cmp.Or(inJSON.Error.Message.Value, inXML.Message)), " ")
	return &refusal{status: status, code: cmp.Or(inJSON.Error.Code, inXML.Code), message: message}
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
