package api

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

const (
	problemJSON = "application/problem+json"
	noDatabase  = "the broker cannot use its database now; try again"
	// longestDetail leaves room to quote an entity and a uid in full, but not any input at any length.
	longestDetail = 3 * protocol.MaxNameBytes
	// statusClientGone is nginx's status for a caller that hung up. Only the log sees it.
	statusClientGone = 499
)

// writeProblem answers any error as RFC 9457. What is not a refusal stays in the log, under the request's id.
func writeProblem(err error, e echo.Context) {
	if e.Response().Committed {
		return
	}
	problem := problemOf(err, e)
	var document any = problem
	if notReady, ok := errors.AsType[*protocol.NotReady](err); ok {
		problem = &notReady.Problem
		document = notReady
	}

	header := e.Response().Header()
	if problem.RetryAfter > 0 {
		header.Set(echo.HeaderRetryAfter, strconv.Itoa(problem.RetryAfter))
	}
	if problem.Status == http.StatusUnauthorized {
		// Some clients send a Basic password only when challenged for one.
		header[echo.HeaderWWWAuthenticate] = []string{`Bearer realm="sverka"`, `Basic realm="sverka", charset="UTF-8"`}
	}
	data, _ := encode(document)                    // plain structs of strings and numbers
	_ = send(e, problem.Status, problemJSON, data) // nobody is left to tell
}

func problemOf(err error, e echo.Context) *protocol.Problem {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		short := *problem
		short.Detail = protocol.Clip(problem.Detail, longestDetail)
		return &short
	}
	request := e.Request()
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		switch refusal.Code {
		case http.StatusNotFound:
			return protocol.NewProblem(refusal.Code, "there is no route %s; /openapi.json lists them", clip(request.URL.EscapedPath()))
		case http.StatusMethodNotAllowed:
			return protocol.NewProblem(refusal.Code, "%s does not take %s; it takes %s",
				clip(request.URL.EscapedPath()), clip(request.Method), e.Response().Header().Get(echo.HeaderAllow))
		}
		return protocol.NewProblem(refusal.Code, "%v", refusal.Message)
	}
	if request.Context().Err() != nil {
		return protocol.NewProblem(statusClientGone, "the caller has gone")
	}
	if database.Unavailable(err) {
		problem := protocol.NewProblem(http.StatusServiceUnavailable, noDatabase)
		problem.RetryAfter = 1
		return problem
	}
	return protocol.NewProblem(http.StatusInternalServerError, "the broker failed; its log has the cause, under request_id %s",
		e.Response().Header().Get(echo.HeaderXRequestID))
}

func send(e echo.Context, status int, contentType string, data []byte) error {
	header := e.Response().Header()
	header.Set(echo.HeaderContentLength, strconv.Itoa(len(data)))
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	header.Set(echo.HeaderCacheControl, "no-store")
	return e.Blob(status, contentType, data)
}
