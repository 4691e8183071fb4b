package api

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker"
	"sverka/internal/protocol"
)

// none stands for no parameters, no body or no answer.
type none struct{}

// route is one operation of the contract.
type route struct {
	method, path, summary string
	roles                 roles
	params, body, answer  reflect.Type
	example               string // of the body, where the one built from the fields' tags would not do
	serve                 func(echo.Context, call) error
}

// newRoute declares an operation. pattern reads "POST /packet/{id}".
//
// P takes the parameters: fields tagged query, path or header, those of embedded structs too. B is the JSON
// body, whose lists are bounded by their maxItems tags. R is the answer; none, a nil pointer or an empty [encoded] gives 204.
//
// Before handle runs, the caller is known to hold one of allowed, and to reach the link that P or B names by
// embedding [protocol.LinkKey]. Any other scope (a side, a dataset, an id) is for handle to check through its call.
func newRoute[P, B, R any](pattern, summary string, allowed roles, handle func(c call, params P, body B) (R, error)) route {
	method, path, _ := strings.Cut(pattern, " ")
	r := route{
		method: method, path: path, summary: summary, roles: allowed,
		params: reflect.TypeFor[P](), body: reflect.TypeFor[B](), answer: answerType[R](),
	}
	parameters := r.parameters()
	limits := listLimitsOf(r.body, "")
	r.serve = func(e echo.Context, c call) error {
		var in input[P, B]
		if err := bind(e, parameters, reflect.ValueOf(&in).Elem()); err != nil {
			return err
		}
		if err := readBody(e.Request(), &in.Body, limits); err != nil {
			return err
		}
		if err := in.resolveLink(c); err != nil {
			return err
		}
		for {
			answer, err := handle(c, in.Params, in.Body)
			if err == nil {
				err = writeAnswer(e, answer)
			}
			if method != http.MethodGet || !protocol.IsAnswerTooLarge(err) || !shrinkPage(&in.Params) {
				return err
			}
		}
	}
	return r
}

// shrinkPage lowers the limit of a list whose page was too large. A page may be short, since its cursor goes on.
func shrinkPage(params any) bool {
	paging, isList := params.(interface{ Shrink() bool })
	return isList && paging.Shrink()
}

// withExample gives the OpenAPI document this JSON as the example of the body.
func (r route) withExample(body string) route {
	r.example = body
	return r
}

func (r route) handler(s *broker.Services) echo.HandlerFunc {
	return func(e echo.Context) error {
		c, err := admit(e, s, r.roles)
		if err != nil {
			return err
		}
		return r.serve(e, c)
	}
}

// input is all that a request says. The order of its fields is known to [route.parameters].
type input[P, B any] struct {
	Params P
	// Link is for a body that embeds a link, which the query may name instead.
	Link protocol.LinkKey
	Body B
}

// resolveLink moves a link named in the query into the body, and checks the caller's scope.
func (in *input[P, B]) resolveLink(c call) error {
	inParams := embeddedLink(&in.Params)
	inBody := embeddedLink(&in.Body)
	if inBody != nil {
		outer := in.Link
		if inParams != nil {
			outer = *inParams
		}
		if err := mergeName("source_id", &inBody.SourceID, outer.SourceID); err != nil {
			return err
		}
		if err := mergeName("target_id", &inBody.TargetID, outer.TargetID); err != nil {
			return err
		}
		if inParams != nil {
			*inParams = *inBody
		}
		inParams = inBody
	}
	if inParams == nil || inParams.SourceID == "" {
		return nil
	}
	return c.RequireLink(inParams.Link())
}

func mergeName(field string, inBody *string, outside string) error {
	if *inBody == "" {
		*inBody = outside
	}
	if outside != "" && outside != *inBody {
		return protocol.Invalid("%s differs between the address and the body", field)
	}
	return nil
}

// embeddedLink finds the link in the struct that target points to, or returns nil.
func embeddedLink(target any) *protocol.LinkKey {
	if key, ok := target.(*protocol.LinkKey); ok {
		return key
	}
	value := reflect.ValueOf(target).Elem()
	if !namesLink(value.Type()) {
		return nil
	}
	key, _ := reflect.TypeAssert[*protocol.LinkKey](value.FieldByName("LinkKey").Addr())
	return key
}

func namesLink(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	_, embeds := t.FieldByName("LinkKey")
	return embeds || t == reflect.TypeFor[protocol.LinkKey]()
}
