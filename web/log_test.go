package web

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/web/locale"
)

func TestLogIsTranslatedButForNamesAndComments(t *testing.T) {
	for _, c := range [][3]string{
		{"settings", "extra: manual → keep; extra of keep: — → delete", "Лишнее в приёмнике: спросить оператора → оставлять; Лишнее в keep: — → удалять"},
		{"audit", "partitions: 12; prefix: name", "разделов: 12; путь начинается с name"},
		{"decision", "approve: extra orders 17, missing orders 18 and 40 more. extra rows, extra care", "Привести к источнику: orders 17 (лишний), orders 18 (отсутствует) и ещё 40. extra rows, extra care"},
		{"cancel", "packet-1-3", "packet-1-3"},
	} {
		entry := protocol.LinkLogEntry{Action: c[0], Detail: c[1]}
		require.Equal(t, c[2], logDetail(locale.Match("ru"), entry))
		if entry.Action != "decision" {
			require.Equal(t, c[1], logDetail(locale.Match("en"), entry))
		}
	}
}
