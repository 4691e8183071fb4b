package web

import (
	"bytes"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/database"
	"sverka/internal/protocol"
	"sverka/web/locale"
)

// liveFragment names the one part of a page that htmx replaces.
const liveFragment = "live"

func isPartial(c echo.Context) bool { return c.Request().Header.Get("HX-Request-Type") == "partial" }

// render sends a page or, to htmx, its live fragment. After a refusal it has the refusal's status.
func render(c echo.Context, page templ.Component) error {
	ctx := contextOf(c)
	v, status := visitOf(ctx), http.StatusOK
	if v.refusal != nil {
		status = v.refusal.status
	}
	var out bytes.Buffer
	var err error
	if isPartial(c) {
		err = templ.RenderFragments(ctx, &out, page, liveFragment)
	} else {
		takeNotice(c)
		err = page.Render(ctx, &out)
	}
	if err != nil {
		return err
	}
	return c.HTMLBlob(status, out.Bytes())
}

// done ends a good form: it redirects, and the next page says what was done.
// The cookie holds a message's id and not its text, so that it cannot put words on a page.
func done(c echo.Context, next address, notice string) error {
	setCookie(c, noticeCookie, notice, time.Minute)
	return c.Redirect(http.StatusSeeOther, next.String())
}

// doneMany is done for a notice that has a count.
func doneMany(c echo.Context, next address, notice string, n int64) error {
	return done(c, next, notice+":"+strconv.FormatInt(n, 10))
}

func takeNotice(c echo.Context) {
	id, count, _ := strings.Cut(cookie(c, noticeCookie), ":")
	if !strings.HasPrefix(id, "done.") {
		return
	}
	removeCookie(c, noticeCookie)
	v := visitOf(contextOf(c))
	notice := v.locale.Text(id)
	if n, err := strconv.ParseInt(count, 10, 64); err == nil {
		notice = v.locale.Count(id, n)
	}
	if !locale.IsUnknown(notice) {
		v.notice = notice
	}
}

// refusal is a reason in the visitor's language, with the layer's own words if it has any.
type refusal struct {
	status  int
	message string
	detail  string
	// back, if not nil, leads to the form that was refused.
	back *address
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, message string) error { return &refusal{status: status, message: message} }

// refusalOf is nil for an error that is not the visitor's to mend.
func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	status, detail := protocol.StatusOf(err), err.Error()
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		status, detail = routing.Code, ""
	}
	if status < http.StatusBadRequest || status >= http.StatusInternalServerError {
		return nil
	}
	message := "refused.422"
	if slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusConflict}, status) {
		message = "refused." + strconv.Itoa(status)
	}
	return &refusal{status: status, message: message, detail: detail}
}

// sendBack answers a refused form with the page that holds it, its input and the reason. Any other error passes through.
func sendBack(c echo.Context, err error, page address, show func() error) error {
	v := visitOf(contextOf(c))
	if v.refusal = refusalOf(err); v.refusal == nil {
		return err
	}
	v.form, v.url = c.Request().PostForm, page.url()
	return show()
}

func showErrors(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := next(c)
		ctx := contextOf(c)
		if err == nil || ctx.Err() != nil {
			return nil
		}
		v := visitOf(ctx)
		if v.refusal = refusalOf(err); v.refusal == nil {
			slog.ErrorContext(ctx, "a console page failed", "path", c.Request().URL.Path, "error", err)
			v.refusal = &refusal{status: http.StatusInternalServerError, message: "refused.500"}
			if database.Unavailable(err) {
				v.refusal = &refusal{status: http.StatusServiceUnavailable, message: "refused.503"}
			}
			if protocol.IsBusy(err) {
				v.refusal = &refusal{status: http.StatusServiceUnavailable, message: "refused.busy"}
				c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(admission.RetrySeconds))
			}
		}
		if c.Response().Committed {
			// Half a download must not pass for a whole one: with no time left to write its end, it breaks off.
			return http.NewResponseController(c.Response()).SetWriteDeadline(time.Unix(1, 0))
		}
		if c.Request().Method != http.MethodGet {
			v.url = at("/").url()
		}
		return render(c, errorPage(v.refusal))
	}
}
