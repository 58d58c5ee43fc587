package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/internal/proctest"
	"sluice/internal/secret"
	"sluice/models"
)

// What an answer must contain. Anything else stops the benchmark, so a fast refusal is never counted.
const (
	ignored   = `"ignored":true`
	duplicate = `"duplicate":true`
	pending   = `"pending":true`
	started   = `"STARTED"`
)

// object is a request body.
type object = map[string]any

// subject is a sluice process in its one-process shape, with one team.
type subject struct {
	*proctest.Process
	databaseURL string
	admin       client.Client
	runner      *runner
	teamID      string
	// stepsTemplate is one empty step on Sluice's worker, and workflowTemplate an empty workflow on the runner.
	stepsTemplate, workflowTemplate string
	// err is the first failure of set-up. Set-up calls after it do nothing.
	err error
}

func (b *bench) withSubject(ctx context.Context, measure func(*subject) error) (err error) {
	dir, url, err := b.storage(ctx)
	if err != nil {
		return err
	}
	env := []string{"SLUICE_DATABASE_URL=" + url, "SLUICE_MASTER_KEY=" + secret.NewKey().Encode()}
	for _, setting := range os.Environ() {
		// These let a run be profiled, or try a setting of the Go runtime.
		if name, _, _ := strings.Cut(setting, "="); name == "SLUICE_METRICS_ADDR" || name == "GOGC" || name == "GODEBUG" {
			env = append(env, setting)
		}
	}
	s := &subject{databaseURL: url}
	if s.Process, err = proctest.New(b.binary, dir, env...); err != nil {
		return err
	}
	if err := s.Start(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Kill()) }()
	if s.runner, err = startRunner(ctx, s.TemporalAddress); err != nil {
		return err
	}
	defer s.runner.stop()

	s.admin, s.err = s.Admin(ctx)
	s.admin.HTTP = web
	org := s.create(ctx, "/organizations", object{"name": "Bench"})
	s.teamID = s.create(ctx, "/teams", object{"name": "Bench", "organizationId": org, "taskQueues": []string{benchQueue}})
	call[object](ctx, s, http.MethodPut, s.team("/settings/"+models.InboundSetting), object{"value": true})
	inputs := object{"type": "object", "properties": object{"summary": object{"type": "string"}}}
	s.stepsTemplate = s.create(ctx, "/templates", object{
		"name": "Steps", "teamId": s.teamID, "inputSchema": inputs, "kind": "steps", "steps": []object{{"name": "nothing", "wait": object{"seconds": 0}}},
	})
	s.workflowTemplate = s.create(ctx, "/templates", object{
		"name": "Workflow", "teamId": s.teamID, "inputSchema": inputs, "kind": "workflow", "workflowType": emptyWorkflow, "taskQueue": benchQueue,
	})
	if s.err != nil {
		return s.err
	}
	return measure(s)
}

func call[T any](ctx context.Context, s *subject, method, path string, body any) (answer T) {
	if s.err == nil {
		if answer, s.err = client.Call[T](ctx, s.admin, method, path, body); s.err != nil {
			s.err = fmt.Errorf("%s %s: %w", method, path, s.err)
		}
	}
	return answer
}

func (s *subject) create(ctx context.Context, path string, body object) string {
	return call[models.Row](ctx, s, http.MethodPost, path, body).ID
}

func (s *subject) team(path string) string { return "/teams/" + s.teamID + path }

// door is an endpoint, and the automation that was last added to it.
type door struct {
	id, automationID string
	sender           client.Sender
}

// endpoint gives each event a subject and a scope of its own, so that every guard is asked and none objects.
func (s *subject) endpoint(ctx context.Context, fields object) door {
	body := object{"name": newID(), "secret": sharedSecret, "typePointer": "/type", "idPointer": "/id", "scopePointer": "/id", "answerWithinMs": 60_000}
	maps.Copy(body, fields)
	e := call[manage.Endpoint](ctx, s, http.MethodPost, s.team("/event-endpoints"), body)
	signer, err := newVerifier()
	s.err = errors.Join(s.err, err)
	return door{id: e.ID, sender: client.Sender{URL: e.URL, Secret: sharedSecret, Signer: signer, HTTP: web}}
}

// automation selects one type by one condition, and maps one field.
func automation(d door, eventType, templateID string, fields object) object {
	body := object{"name": d.id + " " + eventType, "templateId": templateID, "filters": object{
		"endpointId": d.id, "eventTypes": []string{eventType}, "fields": object{"summary": "/summary"},
		"match": []object{{"pointer": "/severity", "op": "eq", "value": "critical"}},
	}}
	maps.Copy(body, fields)
	return body
}

func (s *subject) automate(ctx context.Context, d door, eventType, templateID string, fields object) door {
	d.automationID = s.create(ctx, s.team("/automations"), automation(d, eventType, templateID, fields))
	return d
}

func (d door) post(ctx context.Context, body []byte, want string) error {
	response, err := d.sender.Send(ctx, body, nil)
	if err == nil && !bytes.Contains(response.Body, []byte(want)) {
		err = fmt.Errorf("wanted %s, got %d %.300s", want, response.Status, response.Body)
	}
	return err
}

// posting sends a new event of the usual size each time.
func (d door) posting(eventType, want string) operation {
	return func(ctx context.Context) error { return d.post(ctx, event(eventType, newID(), eventBytes), want) }
}
