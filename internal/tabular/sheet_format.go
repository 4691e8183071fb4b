package tabular

import (
	"math"
	"regexp"
	"strings"
	"time"
)

// numberFormat is what a cell's format says about the meaning of its number. A workbook has no other mark of a date.
type numberFormat struct {
	date   bool
	time   bool
	digits int // of a code that is padded with zeros, such as 00501
}

func (w *workbook) loadFormats(part string) error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Styles []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := w.decode(part, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, format := range styles.Formats {
		custom[format.ID] = parseFormat(format.Code)
	}
	for _, style := range styles.Styles {
		format, found := custom[style.Format]
		if !found {
			format = builtInFormat(style.Format)
		}
		w.formats = append(w.formats, format)
	}
	return nil
}

func builtInFormat(id int) numberFormat {
	switch {
	case 18 <= id && id <= 21, id == 32, id == 33, 45 <= id && id <= 47:
		return numberFormat{time: true}
	case id == 22:
		return numberFormat{date: true, time: true}
	case 14 <= id && id <= 17, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return numberFormat{date: true}
	}
	return numberFormat{}
}

// formatLiterals are the parts of a format that show no part of the value: text, padding, a colour, a locale, a condition.
var formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]]*[^]hms][^]]*\]`)

func parseFormat(code string) numberFormat {
	if strings.Trim(code, "0") == "" {
		return numberFormat{digits: len(code)}
	}
	code = formatLiterals.ReplaceAllString(strings.ToLower(code), "")
	hasTime := strings.ContainsAny(code, "hs")
	return numberFormat{date: strings.ContainsAny(code, "yd") || !hasTime && strings.Contains(code, "m"), time: hasTime}
}

// moment spells a count of days as the date or time that it stands for, to the millisecond. It returns false for a
// plain number, and for one that is no date.
func (f numberFormat) moment(days float64, from1904 bool) (string, bool) {
	const (
		lastDay            = 2_958_465 // 31 December 9999
		longestTime        = 100_000
		millisecondsPerDay = secondsADay * 1000
	)
	if !f.date && !f.time || days < 0 || days >= lastDay+1 || !f.date && days > longestTime {
		return "", false
	}
	milliseconds := int64(math.Round(days * millisecondsPerDay))
	if !f.date {
		return clock(time.Duration(milliseconds) * time.Millisecond), true
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case from1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days < 60: // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	if !f.time && milliseconds%millisecondsPerDay == 0 {
		return moment.Format(time.DateOnly), true
	}
	return moment.Format("2006-01-02 15:04:05.999"), true
}
