package locale

import (
	"math"
	"strconv"
	"time"

	"golang.org/x/text/number"
)

// Number groups the digits of n.
func (l *Locale) Number(n int64) string { return l.numbers.Sprint(number.Decimal(n)) }

// Percent shows a share to two decimals. It rounds down, so that only the whole reads 100%.
func (l *Locale) Percent(share float64) string {
	const floatError = 1e-9 // 0.29 is stored as a little less
	hundredths := math.Floor(share*10_000 + floatError)
	if share < 1 {
		hundredths = min(hundredths, 9_999)
	}
	return l.numbers.Sprint(number.Percent(hundredths/10_000, number.MaxFractionDigits(2)))
}

// Relative says how long before or after now a moment is, in the largest unit that fits.
func (l *Locale) Relative(at, now time.Time) string {
	gap, direction := now.Sub(at), "time.ago"
	if gap < 0 {
		gap, direction = at.Sub(now), "time.ahead"
	}
	const day = 24 * time.Hour
	switch {
	case gap < time.Minute:
		return l.Text("time.now")
	case gap < time.Hour:
		return l.Text(direction, "span", l.Count("time.minutes", int64(gap/time.Minute)))
	case gap < 2*day:
		return l.Text(direction, "span", l.Count("time.hours", int64(gap/time.Hour)))
	}
	return l.Text(direction, "span", l.Count("time.days", int64(gap/day)))
}

// Duration says how long something took: in seconds below two minutes, and then in minutes.
func (l *Locale) Duration(d time.Duration) string {
	if d < 2*time.Minute {
		return l.Text("time.seconds_short", "n", l.numbers.Sprint(number.Decimal(d.Seconds(), number.Scale(1))))
	}
	return l.Text("time.minutes_short", "n", l.Number(int64(d/time.Minute)))
}

// Day spells a date in full, as "15 September 2026".
func (l *Locale) Day(day time.Time) string {
	return strconv.Itoa(day.Day()) + " " + l.Text("month_of."+day.Format("01")) + " " + day.Format("2006")
}

// Month names a month as a heading does, as "September 2026".
func (l *Locale) Month(day time.Time) string {
	return l.Text("month."+day.Format("01")) + " " + day.Format("2006")
}

// Weekday abbreviates a day of the week.
func (l *Locale) Weekday(day time.Weekday) string {
	return l.Text("weekday." + strconv.Itoa(int(day)))
}
