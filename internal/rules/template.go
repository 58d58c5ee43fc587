package rules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"sluice/models"
)

const (
	maxSchemaBytes   = 64 << 10
	schemaURL        = "sluice:///inputSchema"
	connectionFormat = "connection"
)

// Template is a template with its input schema compiled. It is safe for concurrent use.
type Template struct {
	models.Template

	// schema is nil when the template has none.
	schema *jsonschema.Schema
	// declared holds every property of the schema, the names that Sluice sets included.
	declared map[string]Input
}

// Input describes one input that a template declares.
type Input struct {
	Name string
	// Type is a JSON Schema type, or "" when the schema allows any or several.
	Type               string
	Title, Description string
	// Enum and Default are JSON, so that numbers keep their digits. Default is nil when there is none.
	Enum     []json.RawMessage
	Default  json.RawMessage
	Required bool
	// Connection marks an input that is filled with the id of the automation's repository.
	Connection bool

	types []string
}

// CompileTemplate checks and compiles a template's input schema.
func CompileTemplate(t models.Template) (*Template, error) {
	compiled := &Template{Template: t, declared: map[string]Input{}}
	if raw := bytes.TrimSpace(t.InputSchema); len(raw) == 0 || string(raw) == "null" {
		return compiled, nil
	}
	var err error
	if compiled.schema, err = compileSchema(t.InputSchema); err == nil {
		err = compiled.declare()
	}
	if err != nil {
		return nil, models.Invalid("inputSchema", "%s", excerpt(err.Error(), maxReasonChars))
	}
	return compiled, nil
}

// Inputs lists what the template declares, required inputs first and then by name.
// The names that Sluice sets itself are left out.
func (t *Template) Inputs() []Input {
	inputs := slices.SortedFunc(maps.Values(t.declared), func(a, b Input) int {
		switch {
		case a.Required == b.Required:
			return cmp.Compare(a.Name, b.Name)
		case a.Required:
			return -1
		default:
			return 1
		}
	})
	return slices.DeleteFunc(inputs, func(in Input) bool { return reserved(in.Name) && !in.Connection })
}

func compileSchema(raw json.RawMessage) (*jsonschema.Schema, error) {
	if len(raw) > maxSchemaBytes {
		return nil, fmt.Errorf("must be at most %d bytes", maxSchemaBytes)
	}
	document, err := decode(raw)
	if err != nil {
		return nil, err
	}
	if _, ok := document.(map[string]any); !ok {
		return nil, errors.New(`must be a JSON Schema, such as {"type": "object", "properties": {}}`)
	}
	compiler := jsonschema.NewCompiler()
	// With a loader for no scheme, a $ref can read neither a file nor a URL.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	compiler.RegisterFormat(&jsonschema.Format{Name: connectionFormat, Validate: func(any) error { return nil }})
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(schemaURL)
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("may refer only to its own parts, not to %s", outside.URL)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, fmt.Errorf("is not a valid JSON Schema: %s", describeFaults(faultsOf(invalid.Err, nil)))
	}
	if err == nil && expansion(schema, map[*jsonschema.Schema]int{}) > maxExpansion {
		return nil, errors.New("is too large once its $refs are written out")
	}
	return schema, err
}

func (t *Template) declare() error {
	parts := applying(t.schema, nil)
	properties := map[string][]*jsonschema.Schema{}
	var required []string
	for _, part := range parts {
		if part.Types != nil && !slices.Contains(part.Types.ToStrings(), "object") {
			return errors.New(`must describe an object: its type must be "object"`)
		}
		required = append(required, part.Required...)
		for name, property := range part.Properties {
			properties[name] = applying(property, properties[name])
		}
	}
	for _, name := range required {
		if _, described := properties[name]; !described {
			properties[name] = nil
		}
	}
	for name, schemas := range properties {
		in := describeInput(name, schemas)
		in.Required = slices.Contains(required, name)
		if in.Connection && !in.takes("string") {
			return fmt.Errorf("the connection input %q must be a string", name)
		}
		t.declared[name] = in
	}
	return nil
}

// applying adds to found the schemas that apply wherever s does: itself, its $ref and its allOf.
func applying(s *jsonschema.Schema, found []*jsonschema.Schema) []*jsonschema.Schema {
	if s == nil || slices.Contains(found, s) {
		return found
	}
	found = applying(s.Ref, append(found, s))
	for _, part := range s.AllOf {
		found = applying(part, found)
	}
	return found
}

// describeInput takes each detail from the first schema that gives it.
func describeInput(name string, schemas []*jsonschema.Schema) Input {
	in := Input{Name: name}
	for _, s := range schemas {
		in.Title, in.Description = cmp.Or(in.Title, s.Title), cmp.Or(in.Description, s.Description)
		in.Connection = in.Connection || s.Format != nil && s.Format.Name == connectionFormat
		if in.types == nil && s.Types != nil {
			in.types = s.Types.ToStrings()
		}
		if in.Default == nil && s.Default != nil {
			in.Default = encode(*s.Default)
		}
		if in.Enum == nil && s.Enum != nil {
			for _, choice := range s.Enum.Values {
				in.Enum = append(in.Enum, encode(choice))
			}
		}
	}
	if types := slices.DeleteFunc(slices.Clone(in.types), func(t string) bool { return t == "null" }); len(types) == 1 {
		in.Type = types[0]
	}
	return in
}

// takes reports whether the input allows one of the types.
func (in Input) takes(types ...string) bool {
	return in.types == nil || slices.ContainsFunc(types, func(t string) bool { return slices.Contains(in.types, t) })
}
