package api

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

// callerKey is where a request keeps its token's name for the log.
const callerKey = "caller"

// observe gives each request an id and one line of the log. The line holds no query, header or body, where
// secrets and users' data travel.
func observe(log *slog.Logger) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(e echo.Context) error {
			started := time.Now()
			request := e.Request()
			response := e.Response()
			id := requestID(request)
			response.Header().Set(echo.HeaderXRequestID, id)
			err := recoverPanic(next, e)
			if err != nil {
				e.Error(err)
			}
			requestsServed.WithLabelValues(e.Path(), strconv.Itoa(response.Status)).Inc()

			attrs := []slog.Attr{
				slog.String("request_id", id), slog.String("method", request.Method), slog.String("path", clip(request.URL.Path)),
				slog.Int("status", response.Status), slog.Int64("bytes", response.Size),
				slog.Float64("ms", float64(time.Since(started).Microseconds())/1000), slog.String("remote", request.RemoteAddr),
			}
			if caller, ok := e.Get(callerKey).(string); ok {
				attrs = append(attrs, slog.String("caller", caller))
			}
			level := slog.LevelInfo
			switch {
			case response.Status >= http.StatusInternalServerError:
				level = slog.LevelError
				attrs = append(attrs, slog.Any("error", err))
			case response.Status == http.StatusOK && isProbe(e.Path()):
				level = slog.LevelDebug
			}
			log.LogAttrs(request.Context(), level, "request", attrs...)
			return nil
		}
	}
}

func isProbe(path string) bool { return path == "/healthz" || path == "/readyz" || path == "/metrics" }

// requestID keeps the id that a proxy or a client gave, if it is fit for a log and a header.
func requestID(r *http.Request) string {
	const longest = 128
	id := r.Header.Get(echo.HeaderXRequestID)
	if id == "" || len(id) > longest || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return rand.Text()[:16]
	}
	return id
}

// recoverPanic turns a panic into an error.
func recoverPanic(next echo.HandlerFunc, e echo.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return next(e)
}
