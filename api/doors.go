package api

import (
	"crypto/rand"
	"net/http"
	"reflect"
	"regexp"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"sluice/internal/metrics"
	"sluice/internal/receive"
	"sluice/models"
)

var pathParam = regexp.MustCompile(`\{(\w+)\}`)

// serveDoors adds the routes that senders post to. They bypass huma, which would read the body
// first, and they look at no token: an endpoint's verifier is the only boundary.
func (s *server) serveDoors(document *huma.OpenAPI) {
	for _, door := range []struct{ path, summary string }{
		{"/webhooks/events/{endpointId}", "Send an event"},
		{"/automation/hooks/{flowName}/{hookId}", "Call a hook"},
		{"/environments/{teamId}/automation/hooks/{flowName}/{hookId}", "Call a team's hook"},
	} {
		s.engine.POST(Prefix+pathParam.ReplaceAllString(door.path, ":$1"), s.receive)
		document.AddOperation(describeDoor(document.Components.Schemas, Prefix+door.path, door.summary))
	}
}

// receive is on the path of every event, so it logs nothing and allocates little.
func (s *server) receive(c *gin.Context) {
	if !decodeParams(c) {
		s.floor(c)
		return
	}
	if s.Receiver == nil {
		s.refuse(c, lacksRole("receiver"))
		return
	}
	r, began := c.Request, time.Now()
	call := receive.Call{EndpointID: c.Param("endpointId"), Client: clientOf(c), Header: r.Header, Body: r.Body, Length: r.ContentLength}
	call.RequestID = func() string { return requestID(c) }
	if call.EndpointID == "" {
		// The hook door's refusals are all the same bytes, so there the id stays in the log.
		call.RequestID = rand.Text
		call.Hook = &receive.Hook{TeamID: c.Param("teamId"), FlowName: c.Param("flowName"), HookID: c.Param("hookId")}
	}
	reply, err := s.Receiver.Receive(r.Context(), call)
	if err != nil {
		s.Metrics.Call(s.refuse(c, err), time.Since(began))
		return
	}
	c.JSON(reply.Status, reply.Answer)
	s.Metrics.Call(metrics.CallOK, time.Since(began))
}

func describeDoor(schemas huma.Registry, path, summary string) *huma.Operation {
	content := func(t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{"application/json": {Schema: schemas.Schema(t, true, "")}}
	}
	answer := content(reflect.TypeFor[receive.Answer]())
	operation := &huma.Operation{
		Method: http.MethodPost, Path: path, OperationID: operationID(summary), Summary: summary, Tags: []string{"Senders"},
		Description: "Signed as the endpoint's scheme says. A call with the header " + models.DeliveryHeader + " is dropped.",
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
			"application/json":             {Schema: &huma.Schema{}},
			"application/cloudevents+json": {Schema: &huma.Schema{Type: huma.TypeObject}},
		}},
		Responses: map[string]*huma.Response{
			"202":     {Description: "The call is verified, and the answer says what became of its event.", Content: answer},
			"200":     {Description: "The same where successStatus is 200, or the answer to a handshake.", Content: answer},
			"default": {Description: "Error", Content: content(reflect.TypeFor[failure]())},
		},
	}
	for _, match := range pathParam.FindAllStringSubmatch(path, -1) {
		operation.Parameters = append(operation.Parameters,
			&huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	return operation
}
