package odata

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/html"

	"sverka/internal/protocol"
)

// The codes of 1C's errors that change what to do next.
const (
	codeNoSuchObject = "9"
	codeNoLoadMode   = "17"
	codeNoRights     = "20"
)

const (
	// platformError heads the web page on which the platform itself gives the reason of a failure.
	platformError = "1C:Enterprise 8 application error"

	maxReasonBytes = 1000
)

// refusal is an answer that says no.
type refusal struct {
	status  int
	code    string // 1C's own, if its OData interface answered
	message string
}

func (r *refusal) Error() string {
	text := r.reason()
	switch {
	case r.status == http.StatusUnauthorized || r.code == codeNoRights:
		text += "; check the user and the password, and that the user may read every row"
	case r.status == http.StatusNotFound && r.code == "":
		text += "; check the base's name, and that its standard OData interface is published"
	case r.status < http.StatusBadRequest:
		text += "; Sverka follows no redirect, so give it the final address"
	}
	return text
}

func (r *refusal) reason() string {
	return fmt.Sprintf("1C answered %d: %s", r.status, cmp.Or(r.message, http.StatusText(r.status)))
}

// exception is an error of the application server. Its other members are addresses and memory dumps.
type exception struct {
	Description string     `json:"descr"`
	Inner       *exception `json:"inner"`
	Wrapped     *exception `json:"exception"`
}

// descriptions returns those of the whole chain, outermost first.
func (e *exception) descriptions() []string {
	if e == nil {
		return nil
	}
	all := slices.Concat([]string{e.Description}, e.Wrapped.descriptions(), e.Inner.descriptions())
	return slices.Compact(slices.DeleteFunc(all, func(text string) bool { return text == "" }))
}

// parseRefusal reads an error. Whatever was asked for, it comes as OData's JSON or XML, as an exception, or as a web page.
func parseRefusal(status int, body []byte) *refusal {
	var inJSON struct {
		Error struct {
			Code    string `json:"code"`
			Message struct {
				Value string `json:"value"`
			} `json:"message"`
		} `json:"odata.error"`
	}
	var inXML struct {
		Code    string `xml:"code"`
		Message string `xml:"message"`
	}
	var thrown exception
	var onPage string
	if isPage(body) {
		onPage = pageText(body)
	} else {
		// At most one of these fits.
		_ = json.Unmarshal(body, &inJSON)
		_ = json.Unmarshal(body, &thrown)
		_ = xml.Unmarshal(body, &inXML)
	}
	message := cmp.Or(inJSON.Error.Message.Value, inXML.Message, strings.Join(thrown.descriptions(), ": "), onPage)
	return &refusal{status: status, code: cmp.Or(inJSON.Error.Code, inXML.Code), message: oneLine(message)}
}

func oneLine(text string) string {
	return protocol.Clip(strings.Join(strings.Fields(text), " "), maxReasonBytes)
}

// isPage spots a web page, which some servers send even with status 200.
func isPage(body []byte) bool {
	start := bytes.ToLower(body[:min(len(body), 512)])
	return bytes.HasPrefix(start, []byte("<")) && (bytes.Contains(start, []byte("<html")) || bytes.Contains(start, []byte("<!doctype html")))
}

// pageText returns what a browser would show of a page.
func pageText(page []byte) string {
	var text strings.Builder
	tokens := html.NewTokenizer(bytes.NewReader(page))
	hidden := false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		if kind == html.TextToken && !hidden {
			text.WriteString(token.Data + " ")
		}
		hidden = kind == html.StartTagToken && slices.Contains([]string{"title", "style", "script"}, token.Data)
	}
	return oneLine(strings.ToValidUTF8(text.String(), "?"))
}
