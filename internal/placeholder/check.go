package placeholder

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/models"
)

// A step's name is part of placeholders, workflow ids and idempotency keys.
var stepName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// CheckTemplate reports everything that is wrong with the part of a template that describes its run.
// Whether the team may use a task queue is not its concern.
func CheckTemplate(spec models.TemplateSpec) error {
	var schema struct {
		Properties map[string]json.RawMessage `json:"properties"`
	}
	_ = json.Unmarshal(spec.InputSchema, &schema) // A missing or broken schema declares no input.
	c := checker{Problems: models.Problems{}, inputs: schema.Properties, earlier: map[string]models.Step{}}

	switch spec.Kind {
	case models.KindWorkflow:
		c.workflow("", spec.WorkflowType, spec.TaskQueue)
		c.absent("steps", len(spec.Steps) > 0, models.KindSteps)
		for _, s := range argSites("args", spec.Args) {
			c.site("", s, false)
			if slices.Contains(refs(s.parts), APIURL) {
				c.Addf(s.field, "%s is for steps only", APIURL)
			}
		}
	case models.KindSteps:
		c.absent("workflowType", spec.WorkflowType != "", models.KindWorkflow)
		c.absent("taskQueue", spec.TaskQueue != "", models.KindWorkflow)
		c.absent("args", spec.Args != nil, models.KindWorkflow)
		if len(spec.Steps) == 0 {
			c.Addf("steps", "needs at least one step")
		}
		for i, step := range spec.Steps {
			c.step(fmt.Sprintf("steps[%d]", i), step)
			c.earlier[step.Name] = step
		}
	default:
		c.Addf("kind", "must be %s or %s", models.KindWorkflow, models.KindSteps)
	}
	return c.Err()
}

type checker struct {
	models.Problems
	inputs  map[string]json.RawMessage
	earlier map[string]models.Step
}

func (c checker) absent(field string, present bool, kind models.TemplateKind) {
	if present {
		c.Addf(field, "is only for templates of kind %s", kind)
	}
}

func (c checker) workflow(prefix, workflowType, taskQueue string) {
	for field, text := range map[string]string{"workflowType": workflowType, "taskQueue": taskQueue} {
		if strings.TrimSpace(text) == "" {
			c.Addf(prefix+field, "is required")
		}
		if strings.Contains(text, "${") {
			c.Addf(prefix+field, "cannot hold a placeholder")
		}
	}
	if models.ReservedQueue(taskQueue) {
		c.Addf(prefix+"taskQueue", "%q is reserved for Sluice or Temporal", taskQueue)
	}
}

func (c checker) step(path string, step models.Step) {
	if !stepName.MatchString(step.Name) {
		c.Addf(path+".name", "must be at most 64 letters, digits, - and _, starting with a letter or digit")
	}
	if _, taken := c.earlier[step.Name]; taken {
		c.Addf(path+".name", "an earlier step is also named %q", step.Name)
	}
	kinds := []bool{step.HTTP != nil, step.Workflow != nil, step.Wait != nil, step.Approval != nil}
	if len(slices.DeleteFunc(kinds, func(set bool) bool { return !set })) != 1 {
		c.Addf(path, "needs exactly one of http, workflow, wait and approval")
		return
	}
	for _, s := range sites(step) {
		c.site(path+".", s, step.HTTP != nil)
	}
	switch {
	case step.HTTP != nil:
		c.http(path+".http.", step.HTTP)
	case step.Workflow != nil:
		c.workflow(path+".workflow.", step.Workflow.WorkflowType, step.Workflow.TaskQueue)
	case step.Wait != nil && step.Wait.Seconds < 0:
		c.Addf(path+".wait.seconds", "cannot be negative")
	case step.Approval != nil && strings.TrimSpace(step.Approval.Message) == "":
		c.Addf(path+".approval.message", "is required")
	}
}

func (c checker) site(prefix string, s site, secretsAllowed bool) {
	field := prefix + s.field
	if s.err != nil {
		c.Addf(field, "%v", s.err)
	}
	for _, ref := range refs(s.parts) {
		step, ran := c.earlier[ref.Name]
		switch {
		case ref.Sensitive() && !secretsAllowed:
			c.Addf(field, "%s is for http steps only: here it would be recorded in clear", ref)
		case ref.Source == Inputs && c.inputs[ref.Name] == nil:
			c.Addf(field, "%s is not among the properties of inputSchema", ref)
		case ref.Source == Steps && !ran:
			c.Addf(field, "%s does not name an earlier step", ref)
		case ref.Source == Steps && step.HTTP == nil && step.Workflow == nil:
			c.Addf(field, "%s names a step that has no result: only http and workflow steps have one", ref)
		}
	}
}
