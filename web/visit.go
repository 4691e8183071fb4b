package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker/auth"
	"sverka/web/locale"
)

const (
	sessionCookie  = "sverka_session"
	visitorCookie  = "sverka_visitor"
	browserCookie  = "sverka_browser"
	languageCookie = "sverka_language"
	themeCookie    = "sverka_theme"
	noticeCookie   = "sverka_notice"
)

const year = 365 * 24 * time.Hour

var themes = []string{"system", "light", "dark"}

// visit is what every template may need of the request. Middleware fills it in; templates only read it.
type visit struct {
	who    auth.Principal
	locale *locale.Locale
	theme  string
	now    time.Time
	// url is the page being shown. For a refused form, it is the page that holds the form.
	url *url.URL
	// origin is the broker's address as the visitor knows it.
	origin string

	formToken string
	// form is the input of a refused form, and refusal the reason.
	form    url.Values
	refusal *refusal
	notice  string
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit { return ctx.Value(visitKey{}).(*visit) }

func contextOf(c echo.Context) context.Context { return c.Request().Context() }

func who(c echo.Context) auth.Principal { return visitOf(contextOf(c)).who }

func beginVisit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		v := &visit{
			locale: locale.Match(cookie(c, languageCookie), r.Header.Get("Accept-Language")),
			theme:  themes[max(0, slices.Index(themes, cookie(c, themeCookie)))],
			now:    time.Now(),
			url:    r.URL,
			origin: c.Scheme() + "://" + r.Host,
		}
		c.SetRequest(r.WithContext(context.WithValue(r.Context(), visitKey{}, v)))
		return next(c)
	}
}

func savePreferences(c echo.Context) error {
	if code := c.FormValue("language"); code != "" {
		setCookie(c, languageCookie, locale.Match(code).Code, year)
	}
	if theme := c.FormValue("theme"); slices.Contains(themes, theme) {
		setCookie(c, themeCookie, theme, year)
	}
	return c.Redirect(http.StatusSeeOther, formPage(c).String())
}

func cookie(c echo.Context, name string) string {
	found, err := c.Cookie(name)
	if err != nil {
		return ""
	}
	return found.Value
}

// setCookie keeps the value for as long as the browser runs if lifetime is 0, and removes it if lifetime is negative.
func setCookie(c echo.Context, name, value string, lifetime time.Duration) {
	c.SetCookie(&http.Cookie{
		Name: name, Value: value, Path: Root, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: c.Scheme() == "https", SameSite: http.SameSiteLaxMode,
	})
}

func removeCookie(c echo.Context, name string) { setCookie(c, name, "", -time.Second) }
