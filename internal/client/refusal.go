package client

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"sverka/internal/protocol"
)

// Refusal is a problem that the broker answered. It unwraps to the *protocol.Problem.
type Refusal struct {
	*protocol.Problem

	Call string
	Body []byte // the whole document, for problems that carry more
}

func (r *Refusal) Error() string { return "the broker refused " + r.Call + ": " + r.Detail }

func (r *Refusal) Unwrap() error { return r.Problem }

func refusal(r request, response *http.Response, body []byte) error {
	problem := &protocol.Problem{}
	foreign := json.Unmarshal(body, problem) != nil || problem.Detail == ""
	if foreign {
		problem.Detail = response.Status
	}
	problem.Status = response.StatusCode
	problem.RetryAfter, _ = strconv.Atoi(response.Header.Get("Retry-After"))
	if hint := hint(r, problem, foreign); hint != "" {
		problem.Detail += " (" + hint + ")"
	}
	return &Refusal{Problem: problem, Call: r.method + " " + r.path, Body: body}
}

// hint names a cause that the broker cannot know of. A foreign answer is one that no broker would give.
func hint(r request, problem *protocol.Problem, foreign bool) string {
	noRoute := problem.Status == http.StatusNotFound && (foreign || strings.HasPrefix(problem.Detail, "there is no route"))
	switch {
	case problem.Status == http.StatusUnauthorized:
		return "the client's token comes from SVERKA_TOKEN"
	case noRoute && strings.Contains(r.path, "%2F"):
		return "check the broker's address; a proxy before it must pass %2F in a path as it is"
	case foreign && problem.Status == http.StatusRequestEntityTooLarge:
		return fmt.Sprintf("a proxy before the broker must let bodies of %d MiB through", protocol.MaxBodyBytes>>20)
	case foreign:
		return "this answer is a proxy's or another server's"
	}
	return ""
}
