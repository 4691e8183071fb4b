package reconcile_test

import (
	"testing"

	"sverka/internal/testkit/leaks"
)

func TestMain(m *testing.M) { leaks.Main(m) }
