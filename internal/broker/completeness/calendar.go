package completeness

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // A container often has no zone files.

	"sverka/internal/protocol"
)

// Inside this package a date is its midnight UTC, as PostgreSQL's date arrives.

var zones sync.Map // name -> *time.Location

// loadZone finds an IANA zone. It refuses the names that mean "this machine's", on which replicas could disagree.
func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" || strings.ToLower(name[:1]) == name[:1] {
		return nil, protocol.Invalid("timezone must be an IANA name such as Europe/Berlin or UTC")
	}
	zones.Store(name, zone)
	return zone, nil
}

// dateIn is the date that clocks in zone show at the given moment.
func dateIn(zone *time.Location, moment time.Time) time.Time {
	year, month, day := moment.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// endOfDay is the first moment at which clocks in zone show a later date.
func endOfDay(zone *time.Location, date time.Time) time.Time {
	end := time.Date(date.Year(), date.Month(), date.Day()+1, 0, 0, 0, 0, zone)
	switch before := end.Add(-time.Second); {
	case !dateIn(zone, end).After(date): // The clocks jump over midnight.
		_, end = end.ZoneBounds()
	case dateIn(zone, before).After(date): // They show it twice, and this is the second time.
		_, offset := before.Zone()
		end = date.AddDate(0, 0, 1).Add(-time.Duration(offset) * time.Second)
	}
	return end.UTC()
}

// daysBetween counts the days from first to last; it cannot use Sub, whose result ends at 292 years.
func daysBetween(first, last time.Time) int {
	const secondsADay = 24 * 60 * 60
	return int((last.Unix() - first.Unix()) / secondsADay)
}
