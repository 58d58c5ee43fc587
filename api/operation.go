package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"
)

const (
	maxRequestBytes = 1 << 20
	// maxLoginBytes is small because anyone can send it.
	maxLoginBytes = 16 << 10
	bearerScheme  = "bearer"
)

// routes adds operations to the router and to the OpenAPI document at once.
type routes struct {
	*server
	// guarded operations sit behind the floor, and open ones in front of it.
	guarded, open huma.API
	// tag groups the operations in the document.
	tag string
}

func (s *server) newRoutes() routes {
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Sluice", Version: s.Version,
			Description: "Turns signed webhook calls into Temporal runs, at most one per event.",
		},
		Components: &huma.Components{
			Schemas: huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer),
			SecuritySchemes: map[string]*huma.SecurityScheme{
				bearerScheme: {Type: "http", Scheme: "bearer", Description: "A JWT from login, or an API token."},
			},
		},
		OnAddOperation: []huma.AddOpFunc{allowEmptyBody},
	}
	config := huma.Config{
		OpenAPI: document,
		Formats: map[string]huma.Format{"application/json": {Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: keepRaw}},
		// A misspelled filter would otherwise widen what it was meant to narrow.
		RejectUnknownQueryParameters: true,
	}
	behind := func(gate gin.HandlerFunc) huma.API {
		return humagin.NewWithGroup(s.engine, s.engine.Group("", gate), config)
	}
	return routes{server: s, guarded: behind(s.signedIn), open: behind(s.anyone)}
}

// allowEmptyBody lets an empty body stand for an empty object. The use case says which fields it misses.
func allowEmptyBody(_ *huma.OpenAPI, operation *huma.Operation) {
	if operation.RequestBody != nil {
		operation.RequestBody.Required = false
	}
}

// keepRaw hands a body to its manage.Patch unread: the use case reads it once the caller is authorised.
func keepRaw(data []byte, v any) error {
	if patch, ok := v.(json.Unmarshaler); ok {
		return patch.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, v)
}

func (r routes) document() *huma.OpenAPI { return r.guarded.OpenAPI() }

// serveDocument serves the OpenAPI document, which must be complete by now.
func (s *server) serveDocument(document *huma.OpenAPI) error {
	data, err := json.Marshal(document)
	s.engine.GET("/openapi.json", func(c *gin.Context) { c.Data(http.StatusOK, "application/json", data) })
	return err
}

func (r routes) tagged(tag string) routes {
	r.tag = tag
	return r
}

// op describes an operation.
type op struct {
	// route is the method and the path below Prefix, as in "GET /users/{id}".
	route string
	// summary also gives the operation's id: "List users" is listUsers.
	summary string
	// status is 200 when zero, or 204 for an operation that returns nothing.
	status int
	// maxBytes is maxRequestBytes when zero.
	maxBytes int64
	// anonymous takes the operation out from behind the floor.
	anonymous bool
	// needed are the fields that the document calls required. The use case is what refuses a body without them.
	needed []string
}

func at(route, summary string) op { return op{route: route, summary: summary} }

func (o op) creating() op {
	o.status = http.StatusCreated
	return o
}

func (o op) needing(fields ...string) op {
	o.needed = fields
	return o
}

type answer[T any] struct{ Body T }

// serve registers an operation that returns a body. I holds its path and query parameters, and may
// have a Body that is a manage.Patch.
func serve[I, O any](r routes, o op, handle func(context.Context, caller, *I) (O, error)) {
	register(r, o, func(ctx context.Context, who caller, in *I) (*answer[O], error) {
		body, err := handle(ctx, who, in)
		return &answer[O]{body}, err
	})
}

// serveEmpty registers an operation that answers 204.
func serveEmpty[I any](r routes, o op, handle func(context.Context, caller, *I) error) {
	register(r, o, func(ctx context.Context, who caller, in *I) (*struct{}, error) { return nil, handle(ctx, who, in) })
}

func register[I, O any](r routes, o op, handle func(context.Context, caller, *I) (*O, error)) {
	method, path, _ := strings.Cut(o.route, " ")
	operation := huma.Operation{
		Method: method, Path: Prefix + path, OperationID: operationID(o.summary), Summary: o.summary, Tags: []string{r.tag},
		DefaultStatus: o.status, MaxBodyBytes: cmp.Or(o.maxBytes, maxRequestBytes), SkipValidateBody: true,
		BodyReadTimeout: timeToRead(o.maxBytes),
	}
	target := r.open
	if !o.anonymous {
		target, operation.Security = r.guarded, []map[string][]string{{bearerScheme: {}}}
	}
	huma.Register(target, operation, func(ctx context.Context, in *I) (*O, error) {
		who := callerOf(ctx)
		out, err := handle(ctx, who, in)
		if err != nil {
			return nil, r.failureOf(ctx, err, func() string { return who.requestID })
		}
		return out, nil
	})
	if o.needed != nil {
		r.document().Paths[operation.Path].Post.RequestBody.Content["application/json"].Schema.Required = o.needed
	}
}

// operationID writes a summary in camel case, without its articles.
func operationID(summary string) string {
	var id strings.Builder
	for _, word := range strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(summary, "'s", "")), isNotLetter) {
		switch {
		case word == "a" || word == "an" || word == "the":
		case id.Len() == 0:
			id.WriteString(word)
		default:
			id.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return id.String()
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }
