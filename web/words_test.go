package web

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/broker/links"
	"sverka/internal/protocol"
	"sverka/web/closure"
	"sverka/web/locale"
)

func TestEveryValueHasItsWords(t *testing.T) {
	kinds, actions, objects := stringsOf(protocol.Kinds()), stringsOf(protocol.Actions()), stringsOf(closure.States())

	for group, values := range map[string][]string{
		"kind": kinds, "kind_about": kinds, "action": actions, "action_about": actions, "object": objects, "object_about": objects,
		"state": stringsOf(protocol.PartitionStates()), "packet_status": stringsOf(packetStatuses),
		"key": stringsOf(keyStates), "day_state": stringsOf(dayStates), "day_about": stringsOf(dayStates), "part_check": partChecks, "exact": exactFilters, "check": brokerChecks,
		"outcome": stringsOf(protocol.RunOutcomes()),
		"role":    stringsOf(protocol.AllRoles()), "role_may": stringsOf(protocol.AllRoles()),
		"guard":      {protocol.GuardEmptySource, protocol.GuardMaxAutoDelete, protocol.GuardSimilarUID, protocol.GuardLapsed, protocol.GuardUnread, protocol.GuardPartial},
		"log_action": {links.ActionSettings, links.ActionDecision, links.ActionAudit, links.ActionForget, links.ActionCancel},
	} {
		for _, value := range values {
			require.False(t, locale.IsUnknown(locale.Match("en").Text(group+"."+value)), "%s.%s", group, value)
		}
	}
}

func TestHeatMapDrawsSilentMonthsButNotSilentYears(t *testing.T) {
	var names []string
	months := heatMap([]protocol.PartitionDay{{Date: "0001-01-01"}, {Date: "2024-01-31"}, {Date: "2024-02-30"}, {Date: "2024-03-01"}})
	for _, month := range months {
		names = append(names, month.first.Format("2006-01"))
	}
	require.Equal(t, []string{"2024-03", "2024-02", "2024-01", "0001-01"}, names)
	require.Equal(t, make([]*protocol.PartitionDay, 29), months[1].days)
	require.Equal(t, "2024-01-31", months[2].days[30].Date)
}

func TestOneBadPartitionInAMillionIsVisible(t *testing.T) {
	segments := segmentsOf([]share{{count: 1_000_000}, {count: 1}})
	require.GreaterOrEqual(t, segments[1].width, int64(10))
	require.LessOrEqual(t, segments[1].x+segments[1].width, int64(1000))
}
