// Package api serves the HTTP contract. A route decodes, authorises, calls one layer method and encodes;
// the same declaration gives its part of the OpenAPI document.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"sverka/internal/broker"
	"sverka/internal/protocol"
)

// section is the routes of one layer, under one heading of the OpenAPI document.
type section struct {
	name   string
	routes func(*broker.Services) []route
}

func sections() []section {
	return []section{
		{"Links", linkRoutes},
		{"Runs and agents", runRoutes},
		{"Tokens and users", accountRoutes},
		{"Reports and status", reportRoutes},
		{"Tasks", taskRoutes},
		{"Discrepancies", discrepancyRoutes},
		{"Packets", packetRoutes},
		{"Export", exportRoutes},
		{"Checkpoints and notes", noteRoutes},
		{"Daily completeness", completenessRoutes},
		{"Metrics", metricRoutes},
		{"Operations", operationRoutes},
	}
}

// New makes the broker's handler, on which the console can be mounted too. It logs each request to log.
func New(s *broker.Services, log *slog.Logger) *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = writeProblem
	e.Use(observe(log), withinLimits(s))
	toEcho := strings.NewReplacer("{", ":", "}", "")
	for _, section := range sections() {
		for _, r := range section.routes(s) {
			e.Add(r.method, toEcho.Replace(r.path), r.handler(s))
		}
	}
	return e
}

// withinLimits gives each call, the console's too, its shares of what the process has.
func withinLimits(s *broker.Services) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(e echo.Context) error {
			ctx, end := s.Limits.Begin(e.Request().Context())
			defer end()
			e.SetRequest(e.Request().WithContext(ctx))
			return next(e)
		}
	}
}

type health struct {
	Status string `json:"status" example:"ok"`
}

func operationRoutes(s *broker.Services) []route {
	const readyTimeout = 3 * time.Second
	document := lazyDocument(s)
	return []route{
		newRoute("GET /healthz", "Say that the process is alive", anyone,
			func(call, none, none) (health, error) { return health{"ok"}, nil }),

		newRoute("GET /readyz", "Say whether the broker reaches its database", anyone,
			func(c call, _, _ none) (health, error) {
				ctx, cancel := context.WithTimeout(c, readyTimeout)
				defer cancel()
				if err := s.Ping(ctx); err != nil {
					return health{}, protocol.NewProblem(http.StatusServiceUnavailable, noDatabase)
				}
				return health{"ok"}, nil
			}),

		newRoute("GET /openapi.json", "Read this document", anyone,
			func(call, none, none) (jsontext.Value, error) { return document() }),
	}
}
