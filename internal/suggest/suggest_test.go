package suggest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	known := []string{"references", "public.orders", "public.users", "id"}
	for given, want := range map[string]string{
		"refernecs": "references", "ordres": "public.orders", "public.order": "public.orders", "app.users": "public.users",
		"tolerance": "", "public.daily": "", "at": "",
	} {
		if want != "" {
			want = `; did you mean "` + want + `"?`
		}
		require.Equal(t, want, Hint(given, known), given)
	}
}
