package web

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// setting is one field of the settings form, named as in the API.
type setting struct{ name, value string }

func boundsOf(s protocol.Settings) []setting {
	plain := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	return []setting{
		{"threshold", plain(s.Threshold)},
		{"audit_period_seconds", plain(s.AuditPeriodSeconds)},
		{"report_timeout_seconds", plain(s.ReportTimeoutSeconds)},
		{"max_depth", digits(s.MaxDepth)},
		{"max_closure_size", digits(s.MaxClosureSize)},
		{"target_drain_seconds", plain(s.TargetDrainSeconds)},
		{"lease_seconds", plain(s.LeaseSeconds)},
		{"packet_timeout_seconds", plain(s.PacketTimeoutSeconds)},
	}
}

var (
	conflictPolicies = []protocol.ConflictPolicy{protocol.SourceWins, protocol.TargetWins, protocol.ConflictManual}
	extraPolicies    = []protocol.ExtraPolicy{protocol.ExtraManual, protocol.ExtraKeep, protocol.ExtraDelete}
)

func (h console) policies(c echo.Context, key protocol.LinkKey) error {
	link, err := h.Links.Get(contextOf(c), key)
	if err != nil {
		return err
	}
	entities, err := h.Links.Entities(contextOf(c), key)
	if err != nil {
		return err
	}
	return render(c, policiesPage(link, entities))
}

// saveSettings patches with the form's own fields, so that one form never undoes a change made through another.
func (h console) saveSettings(c echo.Context, key protocol.LinkKey) error {
	patch := protocol.SettingsPatch{}
	for name := range c.Request().PostForm {
		if name != formTokenField && name != backField && name != "sure" {
			patch[name] = settingJSON(c.Request().PostForm.Get(name))
		}
	}
	return h.patchSettings(c, key, patch)
}

func (h console) saveEntityPolicy(c echo.Context, key protocol.LinkKey) error {
	entities, err := json.Marshal(map[string]protocol.SettingsPatch{c.FormValue("entity"): {
		"conflict": settingJSON(c.FormValue("entity_conflict")),
		"extra":    settingJSON(c.FormValue("entity_extra")),
	}}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return h.patchSettings(c, key, protocol.SettingsPatch{"entities": entities})
}

func (h console) patchSettings(c echo.Context, key protocol.LinkKey, patch protocol.SettingsPatch) error {
	page := linkAt("/policies", key)
	var err error
	if deletes := cmp.Or(c.FormValue("extra"), c.FormValue("entity_extra")) == string(protocol.ExtraDelete); deletes && c.FormValue("sure") == "" {
		err = refuse(http.StatusUnprocessableEntity, "refused.not_sure")
	} else {
		_, err = h.Links.Patch(contextOf(c), who(c).Name, key, patch)
	}
	if err != nil {
		return sendBack(c, err, page, func() error { return h.policies(c, key) })
	}
	return done(c, page, "done.saved")
}

// settingJSON reads a field as a number if it is one, as null if it is blank, and else as a string.
func settingJSON(field string) jsontext.Value {
	field = strings.TrimSpace(field)
	if field == "" {
		return jsontext.Value("null")
	}
	if value := jsontext.Value(field); value.Kind() == '0' && value.IsValid() {
		return value
	}
	text, _ := json.Marshal(field, jsontext.AllowInvalidUTF8(true)) // a string always encodes
	return text
}

func (h console) log(c echo.Context, key protocol.LinkKey) error {
	page, err := h.Links.Log(contextOf(c), key, paging(c))
	if err != nil {
		return err
	}
	return render(c, logPage(key, page))
}
