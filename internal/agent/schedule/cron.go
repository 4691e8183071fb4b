package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// TimeLayout shows a scheduled time with its zone.
const TimeLayout = "Mon 2006-01-02 15:04 MST (-07:00)"

// Cron is the times that a cron line names, by the wall clock of one zone.
type Cron struct {
	line string
	zone *time.Location
	wall *cron.SpecSchedule // in UTC, which stands for a wall clock that is never put forward or back
}

// ParseCron reads five fields or a word such as @daily, in the zone that CRON_TZ= before them names, or else the machine's.
func ParseCron(line string) (*Cron, error) {
	fields := strings.Fields(line)
	c := &Cron{line: strings.Join(fields, " "), zone: time.Local}
	if len(fields) > 0 && (strings.HasPrefix(fields[0], "CRON_TZ=") || strings.HasPrefix(fields[0], "TZ=")) {
		_, name, _ := strings.Cut(fields[0], "=")
		zone, err := time.LoadLocation(name)
		if err != nil || name == "" {
			return nil, fmt.Errorf("%q is no time zone; use a name such as Europe/Berlin", name)
		}
		c.zone = zone
		fields = fields[1:]
	}
	if len(fields) == 5 {
		fields[4] = withSundayFirst(fields[4])
	}
	const example = `"0 2 * * *" is every night at two`
	parsed, err := cron.ParseStandard("CRON_TZ=UTC " + strings.Join(fields, " "))
	if err != nil {
		return nil, fmt.Errorf("%w; a line has a minute, an hour, a day, a month and a weekday from 0 to 7: %s", err, example)
	}
	wall, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("@every names no time of day; for a period, set the link's audit_period_seconds")
	}
	c.wall = wall
	if c.Next(time.Now()).IsZero() {
		return nil, errors.New("it names no date that comes")
	}
	return c, nil
}

// untilSunday matches a range of weekdays that ends with the week, such as 6-7 or fri-sun.
var untilSunday = regexp.MustCompile(`(?i)^([0-6]|mon|tue|wed|thu|fri|sat)-(7|sun)$`)

// withSundayFirst rewrites the weekdays for the parser, which knows Sunday only as 0. A crontab may also call it 7.
func withSundayFirst(weekdays string) string {
	items := strings.Split(weekdays, ",")
	for i, item := range items {
		if item == "7" {
			items[i] = "0"
		} else {
			items[i] = untilSunday.ReplaceAllString(item, "$1-6,0")
		}
	}
	return strings.Join(items, ",")
}

// String is the line.
func (c *Cron) String() string { return c.line }

// Next returns the first time after this one. A time that the clocks skip comes as much later as they jump, and one that
// they repeat comes once, so a nightly audit runs once on every night of the year.
func (c *Cron) Next(after time.Time) time.Time {
	wall := withZone(after.In(c.zone), time.UTC)
	for {
		wall = c.wall.Next(wall)
		if wall.IsZero() {
			return wall
		}
		next := withZone(wall, c.zone)
		if early := wall.Sub(withZone(next, time.UTC)); early > 0 {
			next = next.Add(early)
		}
		if next.After(after) {
			return next
		}
	}
}

// withZone returns the moment at which the clocks of a zone read as t does.
func withZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// LongestGap returns the longest wait between two times in the year from now.
func (c *Cron) LongestGap(now time.Time) time.Duration {
	const maxTimes = 20_000 // more than a week of minutes
	var longest time.Duration
	last := c.Next(now)
	end := last.AddDate(1, 0, 0)
	for range maxTimes {
		next := c.Next(last)
		longest = max(longest, next.Sub(last))
		if next.IsZero() || next.After(end) {
			break
		}
		last = next
	}
	return longest
}
