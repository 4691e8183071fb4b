// Package leaks fails a package's tests if they leave a goroutine running.
package leaks

import (
	"net/http"
	"testing"

	"go.uber.org/goleak"
)

// Main runs the tests, then the check, and exits. Call it from TestMain.
func Main(m *testing.M) { goleak.VerifyTestMain(suite{m}) }

type suite struct{ m *testing.M }

func (s suite) Run() int {
	defer http.DefaultClient.CloseIdleConnections() // the tests' own, which are no leak of the product's
	return s.m.Run()
}
