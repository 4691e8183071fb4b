package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Template is text with columns in braces, such as documents/{store_id}/{created_at:day}.
type Template []Piece

// Piece is either literal text or a column.
type Piece struct {
	Literal string
	Column  Name
	Period  Period
}

// Period cuts a date or a time down to the calendar unit that holds it.
type Period string

// The periods.
const (
	Day   Period = "day"
	Month Period = "month"
	Year  Period = "year"
)

// Columns returns the columns that the template names.
func (t Template) Columns() []Name {
	var columns []Name
	for _, piece := range t {
		if piece.Column.Text != "" {
			columns = append(columns, piece.Column)
		}
	}
	return columns
}

func parseTemplate(text string, line int) (Template, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it holds a NUL character")
	}
	var template Template
	for text != "" {
		literal, rest, opened := strings.Cut(text, "{")
		if strings.Contains(literal, "}") {
			return nil, errors.New("a } has no { before it")
		}
		if literal != "" {
			template = append(template, Piece{Literal: literal})
		}
		if !opened {
			break
		}
		inside, rest, closed := strings.Cut(rest, "}")
		if !closed || strings.Contains(inside, "{") {
			return nil, errors.New("a { is not closed")
		}
		piece, err := parseColumn(inside, line)
		if err != nil {
			return nil, err
		}
		template = append(template, piece)
		text = rest
	}
	return template, nil
}

func parseColumn(inside string, line int) (Piece, error) {
	column, period, cut := strings.Cut(inside, ":")
	column = strings.TrimSpace(column)
	period = strings.TrimSpace(period)
	if column == "" {
		return Piece{}, errors.New("a pair of braces names no column")
	}
	if periods := []string{string(Day), string(Month), string(Year)}; cut && !slices.Contains(periods, period) {
		return Piece{}, fmt.Errorf("there is no period %q%s", period, hintOrList(period, periods))
	}
	return Piece{Column: Name{Text: column, Line: line}, Period: Period(period)}, nil
}
