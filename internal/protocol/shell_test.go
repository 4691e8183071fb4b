package protocol_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestAShellReadsAWordBackAsItWas(t *testing.T) {
	for _, name := range []string{"postgres:db:5432/shop", "", "till (shop = 12)", "it's", "$(echo x) `echo y` *", "a\nb", "~", "Склад №1"} {
		printed, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '[%s]' "+protocol.ShellWord(name)).Output()
		require.NoError(t, err)
		require.Equal(t, "["+name+"]", string(printed))
	}
}
