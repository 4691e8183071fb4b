package onectest

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

var comparison = regexp.MustCompile(`^(\S+) (eq|ne|gt|ge|lt|le) (guid|datetime)?'?([^']*)'?$`)

// filtered takes comparisons joined by "and" and "or", without brackets. An unknown field matches nothing, silently.
func filtered(rows []Object, filter string) ([]Object, *failure) {
	var kept []Object
	for _, o := range rows {
		matches := false
		for alternative := range strings.SplitSeq(filter, " or ") {
			all := true
			for condition := range strings.SplitSeq(alternative, " and ") {
				holds, f := compare(o, condition)
				if f != nil {
					return nil, f
				}
				all = all && holds
			}
			matches = matches || all
		}
		if matches {
			kept = append(kept, o)
		}
	}
	return kept, nil
}

func compare(o Object, condition string) (bool, *failure) {
	m := comparison.FindStringSubmatch(condition)
	if m == nil {
		return false, &failure{http.StatusBadRequest, "14", "Ошибка разбора $filter"}
	}
	value, known := o[m[1]]
	operator, order := m[2], strings.Compare(fmt.Sprint(value), m[4])
	if m[3] == "guid" && operator != "eq" && operator != "ne" {
		return false, &failure{http.StatusInternalServerError, "-1", "Ссылки нельзя сравнивать на больше и меньше"}
	}
	return known && map[string]bool{"eq": order == 0, "ne": order != 0, "gt": order > 0, "ge": order >= 0, "lt": order < 0, "le": order <= 0}[operator], nil
}
