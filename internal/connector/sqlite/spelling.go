package sqlite

import (
	"database/sql/driver"
	"fmt"
	"math"
	"strings"
	"time"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

const (
	millisecondsPerDay = 24 * 60 * 60 * 1000
	julianEpoch        = 210_866_760_000_000 // 1970 in milliseconds since the first Julian day
	firstSecond        = -62_135_596_800     // of the year 1
	lastSecond         = 253_402_300_799     // of the year 9999
	firstJulianDay     = 1_721_425.5
	lastJulianDay      = 5_373_484.5
)

// numberedMoment reads a number as SQLite's date functions do with 'auto': as a Julian day if it is in their range,
// else as seconds since 1970. It answers false where that would round, or give a date a time of day.
func numberedMoment(v driver.Value, as row.Kind) (moment time.Time, ok bool) {
	n, isReal := v.(float64)
	if whole, isInteger := v.(int64); isInteger {
		n = float64(whole)
	} else if !isReal {
		return moment, false
	}
	switch {
	case firstJulianDay <= n && n < lastJulianDay:
		moment = time.UnixMilli(int64(math.Round(n*millisecondsPerDay)) - julianEpoch)
		ok = julianDay(moment) == n
	case firstSecond <= n && n <= lastSecond:
		moment = time.UnixMicro(int64(math.Round(n * 1e6)))
		ok = unixSeconds(moment) == n
	}
	return moment.UTC(), ok && (as != row.Date || moment.UnixMicro()%(millisecondsPerDay*1000) == 0)
}

func julianDay(moment time.Time) float64 {
	return float64(moment.UnixMilli()+julianEpoch) / millisecondsPerDay
}

func unixSeconds(moment time.Time) float64 { return float64(moment.UnixMicro()) / 1e6 }

// momentLike spells a moment, in UTC, as a sample is spelt. If that would change it, it is spelt as SQLite's own are.
func momentLike(sample driver.Value, as row.Kind, text string) driver.Value {
	plain := sqlbase.Canonical(row.Timestamp, text)
	moment, err := time.Parse(time.DateTime, plain)
	if err != nil || !strings.HasPrefix(plain, moment.Format(time.DateTime)) { // Parse also takes an hour of one digit
		return text
	}
	if like, ok := numberedMoment(sample, row.Timestamp); ok {
		n := unixSeconds(moment)
		if sample == driver.Value(julianDay(like)) {
			n = julianDay(moment)
		}
		if back, ok := numberedMoment(n, as); ok && back.Equal(moment) {
			if _, isInteger := sample.(int64); isInteger && n == math.Trunc(n) {
				return int64(n)
			}
			return n
		}
	}
	like, _ := sample.(string)
	day, clock, _ := strings.Cut(plain, " ")
	if clock == "00:00:00" && (len(like) == len(time.DateOnly) || len(like) < len(time.DateTime) && (as == row.Date || len(text) == len(day))) {
		return day
	}
	if len(like) < len(time.DateTime) || like[10] != 'T' && like[10] != ' ' {
		return plain
	}
	zone := strings.TrimLeft(like[len(time.DateTime):], ".0123456789")
	if width := len(like) - len(zone) - len("2006-01-02 "); len(clock) < width {
		clock += ".000000000"[len(clock)-len(time.TimeOnly) : min(width-len(time.TimeOnly), len(".000000000"))]
	}
	if zone != "" && zone != "Z" {
		zone = "+00:00"
	}
	return day + like[10:11] + clock + zone
}

// uuidLike spells a UUID as a sample is spelt: as 16 bytes, without hyphens, in capitals.
func uuidLike(sample driver.Value, text string) driver.Value {
	data, ok := sqlbase.ParseUUID(text)
	if !ok {
		return text
	}
	if _, isBlob := sample.([]byte); isBlob {
		return data
	}
	like, _ := sample.(string)
	if text = sqlbase.Canonical(row.UUID, text); len(like) == 2*len(data) {
		text = strings.ReplaceAll(text, "-", "")
	}
	if strings.ContainsAny(like, "ABCDEF") {
		return strings.ToUpper(text)
	}
	return text
}

// boolLike spells a boolean in a column of words or of text.
func boolLike(sample, text string) string {
	for _, words := range [][2]string{{"f", "t"}, {"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"}, {"0", "1"}} {
		if sample != words[0] && sample != words[1] {
			continue
		}
		switch sqlbase.Digits(row.Bool, text) {
		case "0":
			return words[0]
		case "1":
			return words[1]
		}
	}
	return text
}

// chronological orders all spellings of a moment, to the millisecond. It is NULL for what is no moment.
const chronological sqlbase.Template = "julianday($, 'auto')"

func (*engine) Cursor(column *sqlbase.Column, _ *sqlbase.Codec) sqlbase.Cursor {
	if kind := column.Type.Kind; kind == row.Number || kind == row.Float64 {
		return sqlbase.Cursor{}
	}
	return sqlbase.Cursor{Order: chronological, Bound: chronological, Earlier: func(by time.Duration) sqlbase.Template {
		return sqlbase.Template(fmt.Sprintf("julianday($, 'auto', '-%.3f seconds')", by.Seconds()))
	}}
}
