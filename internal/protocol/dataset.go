package protocol

import "time"

// Date is a calendar day, spelled YYYY-MM-DD. Dates sort as their text does.
type Date string

// The ends of the calendar.
const (
	FirstDate Date = "0001-01-01"
	LastDate  Date = "9999-12-31"
)

// DateOf is the day that t's own clock shows.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// Parse gives midnight UTC of the day, or a problem that names field.
func (d Date) Parse(field string) (time.Time, error) {
	t, err := time.Parse(time.DateOnly, string(d))
	if err != nil || t.Year() < 1 {
		return time.Time{}, Invalid("%s must be a day such as 2026-09-15", field)
	}
	return t, nil
}

func (d Date) checkOptional(field string) error {
	if d == "" {
		return nil
	}
	_, err := d.Parse(field)
	return err
}

// AddDays returns the day that is n days after one that has been checked.
func (d Date) AddDays(n int) Date {
	day, _ := d.Parse("date")
	return DateOf(day.AddDate(0, 0, n))
}

// SetBy says which deliveries of a day belong together.
type SetBy string

// The ways to choose a day's candidate set.
const (
	BySnapshot     SetBy = "snapshot_id"
	ByCloseVersion SetBy = "close_version"
	ByLatest       SetBy = "latest"
)

// Defaults and bounds of a dataset.
const (
	DefaultTimezone        = "UTC"
	DefaultDeadlineMinutes = 360
	MaxDeadlineMinutes     = 366 * 24 * 60
)

// DatasetSettings is the body of PUT /datasets/{name}. An absent field takes its default.
type DatasetSettings struct {
	Timezone        string `json:"timezone,omitempty" example:"Europe/Berlin" doc:"An IANA time zone; UTC by default."`
	SetBy           SetBy  `json:"set_by,omitempty" enum:"snapshot_id,close_version,latest"`
	RequireManifest bool   `json:"require_manifest,omitempty"`
	DeadlineMinutes *int32 `json:"deadline_minutes,omitempty" example:"360" doc:"Counted from the end of the data date; 360 by default."`
}

// Validate checks all but the time zone, which only the broker can look up.
func (s DatasetSettings) Validate() error {
	switch s.SetBy {
	case "", BySnapshot, ByCloseVersion, ByLatest:
		return checkDeadline("deadline_minutes", s.DeadlineMinutes)
	}
	return Invalid("set_by must be %s, %s or %s", BySnapshot, ByCloseVersion, ByLatest)
}

// Dataset is something delivered in parts, day by day.
type Dataset struct {
	Name            string `json:"name" example:"sales"`
	Timezone        string `json:"timezone" example:"Europe/Berlin"`
	SetBy           SetBy  `json:"set_by" enum:"snapshot_id,close_version,latest"`
	RequireManifest bool   `json:"require_manifest"`
	DeadlineMinutes int32  `json:"deadline_minutes" example:"360"`
	Today           Date   `json:"today" example:"2026-09-16" doc:"The present day in the dataset's time zone."`
}

func checkDeadline(field string, minutes *int32) error {
	if minutes != nil && (*minutes < 0 || *minutes > MaxDeadlineMinutes) {
		return Invalid("%s must be between 0 and %d", field, MaxDeadlineMinutes)
	}
	return nil
}

// DayKey names one day of a dataset.
type DayKey struct {
	Dataset string
	Date    Date
}

// DayRange is the query of GET /datasets/{name}/days. Both ends are included.
type DayRange struct {
	From Date `query:"from" example:"2026-09-01" doc:"By default, the range is 30 days long."`
	To   Date `query:"to" example:"2026-09-30" doc:"Today by default."`
	Paging
}
