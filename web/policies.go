package web

import (
	"net/http"
	"net/url"
	"slices"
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
	missingPolicies  = []protocol.MissingPolicy{protocol.MissingInsert, protocol.MissingManual}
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

// Fields of the forms that are no setting. version is that of the settings as the form showed them, and shown that of
// the preview on its confirmation.
var policyFormFields = []string{formTokenField, backField, "version", "shown", "deleting"}

// followLink is the choice that takes one policy of an entity away. A blank one leaves it as it is.
const followLink = "link"

// saveSettings patches with the form's own fields.
func (h console) saveSettings(c echo.Context, key protocol.LinkKey) error {
	patch := protocol.SettingsPatch{}
	for name := range c.Request().PostForm {
		if !slices.Contains(policyFormFields, name) {
			patch[name] = settingJSON(c.Request().PostForm.Get(name))
		}
	}
	return h.patchSettings(c, key, patch)
}

func (h console) saveEntityPolicy(c echo.Context, key protocol.LinkKey) error {
	fields := protocol.SettingsPatch{}
	for _, name := range []string{"conflict", "extra", "missing"} {
		chosen := c.FormValue("entity_" + name)
		if chosen == followLink || c.FormValue("remove") != "" {
			fields[name] = jsontext.Value("null")
		} else if chosen != "" {
			fields[name] = settingJSON(chosen)
		}
	}
	entities, err := json.Marshal(map[string]protocol.SettingsPatch{c.FormValue("entity"): fields}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return h.patchSettings(c, key, protocol.SettingsPatch{"entities": entities})
}

// policyChange is a form of the Policies page that waits for its confirmation.
type policyChange struct {
	key     protocol.LinkKey
	preview protocol.SettingsPreview
	action  address
	form    url.Values
}

// patchSettings saves a change of bounds at once, and a change of policy once its preview has been confirmed.
func (h console) patchSettings(c echo.Context, key protocol.LinkKey, patch protocol.SettingsPatch) error {
	ctx := contextOf(c)
	expectVersion(patch, c.FormValue("version"))
	preview, err := h.Links.Preview(ctx, key, patch)
	if err != nil {
		return h.refuseSettings(c, key, err)
	}

	page := linkAt("/policies", key)
	if preview.Change != "" && !onlyBounds(patch) {
		change := policyChange{key: key, preview: preview, action: here(ctx), form: c.Request().PostForm}
		switch shown := c.FormValue("shown"); shown {
		case "":
			visitOf(ctx).url = page.url()
			return render(c, policyChangePage(change))
		case preview.Version:
			err = checkTypedCount(c, preview.Writes)
		default:
			err = refuse(http.StatusConflict, "refused.moved_on")
		}
		if err != nil {
			return sendBack(c, err, page, func() error { return render(c, policyChangePage(change)) })
		}
	}
	expectVersion(patch, preview.Version)
	if _, err := h.Links.Patch(ctx, who(c).Actor(), key, patch); err != nil {
		return h.refuseSettings(c, key, err)
	}
	return done(c, page, "done.saved")
}

func expectVersion(patch protocol.SettingsPatch, version string) {
	delete(patch, protocol.ExpectedVersionField)
	if version != "" {
		patch[protocol.ExpectedVersionField], _ = json.Marshal(version, jsontext.AllowInvalidUTF8(true)) // a string always encodes
	}
}

func onlyBounds(patch protocol.SettingsPatch) bool {
	policies := []string{"conflict", "extra", "missing", "entities", "max_auto_delete"}
	return !slices.ContainsFunc(policies, func(name string) bool { return patch[name] != nil })
}

// refuseSettings shows an out-of-date form with the present values: with those that were sent, one more click would undo
// a colleague's change.
func (h console) refuseSettings(c echo.Context, key protocol.LinkKey, err error) error {
	stale := protocol.StatusOf(err) == http.StatusConflict
	if stale {
		err = refuse(http.StatusConflict, "refused.stale_policies")
	}
	return sendBack(c, err, linkAt("/policies", key), func() error {
		if stale {
			visitOf(contextOf(c)).form = nil
		}
		return h.policies(c, key)
	})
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
