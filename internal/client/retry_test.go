package client

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker"
	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

func TestABusyBrokerIsAskedAgainNoSoonerThanItSaid(t *testing.T) {
	t.Parallel()
	budget := admission.NewBudget(0, 0)
	otherCall := budget.NewShare()
	require.NoError(t, otherCall.GrowTo(t.Context(), 1<<30))
	refusals := make(chan time.Time, 1)
	s := brokertest.Start(t, func(e *echo.Echo, services *broker.Services) {
		services.Limits.Requests = budget
		e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
			return func(c echo.Context) error {
				err := next(c)
				if protocol.StatusOf(err) == http.StatusServiceUnavailable && assert.Empty(t, refusals) {
					refusals <- time.Now()
					otherCall.Release()
				}
				return err
			}
		})
	})
	c := New(s.URL, s.Token, nil)
	defer c.Close()
	require.NoError(t, c.Link(protocol.LinkKey{SourceID: "erp"}).PutCheckpoint(t.Context(), "orders", []byte(`"`+strings.Repeat("x", 1<<20)+`"`)))
	require.Len(t, refusals, 1)
	require.GreaterOrEqual(t, time.Since(<-refusals), 2*time.Second)
}
