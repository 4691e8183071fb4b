package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
)

func TestANightlyAuditComesOnceOnEveryNightOfTheYear(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "UTC"} {
		for _, line := range []string{"@daily", "30 1 * * *", "0 2 * * *", "30 2 * * *"} {
			c, err := ParseCron("CRON_TZ=" + zone + " " + line)
			require.NoError(t, err)
			at := time.Date(2026, 12, 31, 12, 0, 0, 0, c.zone)
			for day := 1; day <= 365; day++ {
				at = c.Next(at)
				require.Equal(t, day, at.YearDay(), "%s: %s", c, at)
			}
		}
	}
}

func TestSundayIsAlsoSeven(t *testing.T) {
	t.Parallel()
	saturdayNoon := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for _, weekdays := range []string{"0", "7", "3,7", "6-7", "0-7", "SUN", "fri-sun"} {
		c, err := ParseCron("CRON_TZ=UTC 0 2 * * " + weekdays)
		require.NoError(t, err, weekdays)
		require.Equal(t, saturdayNoon.Add(14*time.Hour), c.Next(saturdayNoon), weekdays)
	}
}

func TestABadLineNamesItsFault(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"0 2 * *": "5 fields", "0 25 * * *": "25", "0 2 30 2 *": "no date", "@every 1h": "audit_period_seconds",
		"CRON_TZ=Berlin 0 2 * * *": "no time zone", "TZ=UTC": "5 fields", " ": "5 fields",
	} {
		_, err := ParseCron(line)
		require.ErrorContains(t, err, want, line)
	}
}

func TestAScheduleThatOutlastsTheAuditPeriodIsWarnedOf(t *testing.T) {
	t.Parallel()
	warning := func(line string, period float64) string {
		c, err := ParseCron("CRON_TZ=Europe/Berlin " + line)
		require.NoError(t, err)
		settings := protocol.Settings{AuditPeriodSeconds: period, ReportTimeoutSeconds: 3600}
		return Options{Cron: c}.PeriodWarning(settings, time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
	}
	require.Empty(t, warning("0 2 * * *", 86400))
	require.Empty(t, warning("0 2 * * 1-5", 0))
	require.Contains(t, warning("0 2 * * 1-5", 86400), "raise that setting to 262800") // the weekend on which the clocks go back
}

func FuzzNextIsAlwaysLater(f *testing.F) {
	f.Add("CRON_TZ=Europe/Berlin */20 1-3 * * *", uint32(1792888200))
	f.Add("TZ=", uint32(0))
	f.Fuzz(func(t *testing.T, line string, seconds uint32) {
		c, err := ParseCron(line)
		if err != nil {
			return
		}
		at := time.Unix(int64(seconds), 0)
		next := c.Next(at)
		require.True(t, next.IsZero() || next.After(at))
	})
}
