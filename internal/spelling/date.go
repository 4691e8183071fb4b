package spelling

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"
)

// Order says how to read a date such as 01/02/2026. The zero value refuses one that has two readings.
type Order string

// The orders.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

var (
	errNotDate   = errors.New("is not a date")
	errTwoOrders = errors.New("could have the day or the month first; say which with --date-order dmy or mdy")
)

// A date, then perhaps a time, then perhaps an offset.
var dateShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(\d{4})(\d\d)(\d\d)|(\d{1,4}|\pL+)([-./ ]+)(\d{1,2}|\pL+)[-./, ]+(\d{1,4}))(?: ?г\.?| года)?` +
		`(?:(?:t|,? +)(\d{1,2}):?(\d\d)(?::?\d\d(?:[.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?$`)
})

var monthNames = [12]string{
	"january январь января", "february февраль февраля", "march март марта", "april апрель апреля", "may май мая", "june июнь июня",
	"july июль июля", "august август августа", "september сентябрь сентября", "october октябрь октября",
	"november ноябрь ноября", "december декабрь декабря",
}

// Date gives the day, as YYYY-MM-DD, that text names. A moment with an offset counts for the day that it falls on in zone.
// The error completes a sentence that begins with the text.
func Date(text string, order Order, zone *time.Location) (string, error) {
	text = strings.ToLower(norm.NFKC.String(strings.TrimSpace(text)))
	if day, ok := counted(text, zone); ok {
		return day.Format(time.DateOnly), nil
	}
	m := dateShape().FindStringSubmatch(text)
	if m == nil {
		return "", errNotDate
	}
	year := m[1]
	month := m[2]
	day := m[3]
	if year == "" {
		var err error
		year, month, day, err = arrange(m[4], m[5], m[6], m[7], order)
		if err != nil {
			return "", err
		}
	}
	date, ok := calendarDate(year, month, day)
	if !ok {
		return "", errNotDate
	}
	if offset := m[11]; offset != "" {
		date = date.Add(clock(m[8], m[9], m[10]) - utcOffset(offset)).In(zone)
	}
	return date.Format(time.DateOnly), nil
}

// HasTime says whether a text that Date accepts tells more than the day.
func HasTime(text string) bool {
	return strings.Contains(text, ":") || len(text) > len("20060102") && isDigits(text[:8])
}

// counted reads a date stored as a count: a spreadsheet's days, or Unix seconds or milliseconds.
func counted(text string, zone *time.Location) (time.Time, bool) {
	if !isDigits(text) {
		return time.Time{}, false
	}
	n, _ := strconv.ParseInt(text, 10, 64) // The lengths below fit.
	switch len(text) {
	case 5:
		return time.Date(1899, time.December, 30+int(n), 0, 0, 0, 0, time.UTC), true
	case 10:
		return time.Unix(n, 0).In(zone), true
	case 13:
		return time.UnixMilli(n).In(zone), true
	}
	return time.Time{}, false
}

// arrange says which of three fields is which. Only day-first locales put dots in a date.
func arrange(a, separator, b, c string, order Order) (year, month, day string, err error) {
	switch {
	case len(a) == 4 && isDigits(a):
		return a, b, c, nil
	case !isDigits(a):
		order = MonthFirst
	case !isDigits(b):
		order = DayFirst
	case order != "":
	case separator == "." || number(a) > 12 || number(a) == number(b):
		order = DayFirst
	case number(b) > 12:
		order = MonthFirst
	default:
		return "", "", "", errTwoOrders
	}
	if order == MonthFirst {
		return c, a, b, nil
	}
	return c, b, a, nil
}

func calendarDate(year, month, day string) (time.Time, bool) {
	if len(year) == 2 {
		year = "20" + year
	}
	m := monthNumber(month)
	date := time.Date(number(year), m, number(day), 0, 0, 0, 0, time.UTC)
	return date, len(year) == 4 && date.Month() == m && date.Day() == number(day) && date.Year() > 0
}

func monthNumber(month string) time.Month {
	if isDigits(month) {
		return time.Month(number(month))
	}
	for i, names := range monthNames {
		if len([]rune(month)) >= 3 && strings.Contains(" "+names, " "+month) {
			return time.Month(i + 1)
		}
	}
	return 0
}

func clock(hours, minutes, half string) time.Duration {
	h := number(hours)
	switch half {
	case "am":
		h %= 12
	case "pm":
		h = h%12 + 12
	}
	return time.Duration(h*60+number(minutes)) * time.Minute
}

func utcOffset(text string) time.Duration {
	if text[0] != '+' && text[0] != '-' {
		return 0
	}
	offset := clock(text[1:3], strings.TrimPrefix(text[3:], ":"), "")
	if text[0] == '-' {
		return -offset
	}
	return offset
}

// number is 0 for anything but digits.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
