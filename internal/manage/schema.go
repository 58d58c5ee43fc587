package manage

import (
	"errors"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"sluice/models"
)

// maxProblems keeps an answer short when a request is wrong in thousands of places.
const maxProblems = 50

func init() {
	// Otherwise "Name" would pass for "name" instead of being an unknown field.
	huma.ValidateStrictCasing = true
}

// schema checks requests against the same description of a type that the OpenAPI document shows.
type schema struct {
	registry huma.Registry
	root     *huma.Schema
}

// schemas holds a schema for each reflect.Type. Each has its own registry, which is not safe to
// add to while another goroutine reads it.
var schemas sync.Map

func schemaOf[T any]() schema {
	t := reflect.TypeFor[T]()
	cached, ok := schemas.Load(t)
	if !ok {
		registry := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
		cached, _ = schemas.LoadOrStore(t, schema{registry, huma.SchemaFromType(registry, t)})
	}
	return cached.(schema)
}

// check adds what is wrong with merged to problems, and returns them all. Sent is the part of
// merged that the caller wrote.
func (s schema) check(merged, sent fields, problems models.Problems) error {
	var document any
	if err := convert(merged, &document); err != nil {
		return err
	}
	var result huma.ValidateResult
	huma.Validate(s.registry, s.root, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, document, &result)
	for _, err := range result.Errors[:min(len(result.Errors), maxProblems)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](err)
		if !ok {
			return err
		}
		field, message := explain(detail, sent)
		problems.Addf(field, "%s", message)
	}
	return problems.Err()
}

// explain names the field that a validator's finding is about, and rewords the obscure findings.
func explain(detail *huma.ErrorDetail, sent fields) (field, message string) {
	const required = "is required"
	field, message = detail.Location, detail.Message
	before, after, _ := strings.Cut(validation.MsgExpectedRequiredProperty, "%s")
	if name, missing := strings.CutPrefix(message, before); missing {
		return strings.TrimPrefix(field+"."+strings.TrimSuffix(name, after), "."), required
	}

	top := field[:strings.IndexAny(field+".", ".[")]
	switch {
	case message == validation.MsgUnexpectedProperty:
		return field, "is not a known field"
	case !sent.has(top) || sent.null(top) || detail.Value == "":
		return field, required
	case message == validation.MsgExpectedMatchExactlyOneSchema:
		return field, "must be a pointer, a list of pointers or null"
	}
	return field, message
}
