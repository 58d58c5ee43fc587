package manage

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"sluice/models"
)

const (
	// maxDepth bounds a request's nesting, since the checks on it recurse.
	maxDepth = 64
	// wholeBody is the field that a problem with the request as a whole is reported under.
	wholeBody = "body"
)

// Patch is a JSON object with some of T's fields, as it was sent. It stays raw until the caller is
// authorised, and so that a field left out can be told from false, 0 and null. Empty is {}.
type Patch[T any] []byte

// UnmarshalJSON keeps data unread.
func (p *Patch[T]) UnmarshalJSON(data []byte) error {
	*p = bytes.Clone(data)
	return nil
}

// MarshalJSON writes the patch as it was sent.
func (p Patch[T]) MarshalJSON() ([]byte, error) {
	if len(bytes.TrimSpace(p)) == 0 {
		return []byte("{}"), nil
	}
	return p, nil
}

// Schema is T's, with every field optional.
func (Patch[T]) Schema(r huma.Registry) *huma.Schema {
	whole := huma.SchemaFromType(r, reflect.TypeFor[T]())
	return &huma.Schema{Type: huma.TypeObject, Properties: whole.Properties, AdditionalProperties: false}
}

// onto lays the patch over base and checks the result against T's schema.
func (p Patch[T]) onto(base T) (T, error) {
	sent, err := p.fields()
	if err != nil {
		return base, err
	}
	return merge(base, sent)
}

// decode is onto with no defaults.
func (p Patch[T]) decode() (T, error) {
	var zero T
	return p.onto(zero)
}

// fields is a JSON object, by key.
type fields map[string]json.RawMessage

func (f fields) has(key string) bool { return f[key] != nil }

func (f fields) null(key string) bool { return string(f[key]) == "null" }

// text returns a string field, or nothing for any other value: merge reports those.
func (f fields) text(key string) string {
	var text string
	_ = json.Unmarshal(f[key], &text)
	return text
}

// fields returns what was sent.
func (p Patch[T]) fields() (fields, error) {
	data, _ := p.MarshalJSON()
	if err := checkText(data); err != nil {
		return nil, err
	}
	var sent fields
	if json.Unmarshal(data, &sent) != nil || sent == nil {
		return nil, models.Invalid(wholeBody, "must be one JSON object")
	}
	return sent, nil
}

// checkText refuses what a database would not store, and what encoding/json would quietly repair:
// NUL, invalid UTF-8 and a key sent twice. It never quotes a value, which may be a secret.
func checkText(data []byte) error {
	dec := jsontext.NewDecoder(bytes.NewReader(data))
	for {
		token, err := dec.ReadToken()
		switch {
		case err == io.EOF: //nolint:errorlint // Only a bare EOF is the end of a whole value.
			return nil
		case errors.Is(err, jsontext.ErrDuplicateName):
			return models.Invalid(wholeBody, "has the same key twice, after byte %d", dec.InputOffset())
		case err != nil:
			return models.Invalid(wholeBody, "is not valid JSON in UTF-8, after byte %d", dec.InputOffset())
		case dec.StackDepth() > maxDepth:
			return models.Invalid(wholeBody, "is nested more than %d levels deep", maxDepth)
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			return models.Invalid(fieldAt(dec), "contains a NUL character")
		}
	}
}

// fieldAt names the value that dec has just read, as in filters.match[0].op.
func fieldAt(dec *jsontext.Decoder) string {
	var path strings.Builder
	level := 0
	for token := range dec.StackPointer().Tokens() {
		level++
		if kind, _ := dec.StackIndex(level); kind == '[' {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// merge replaces base's top-level fields with the sent ones. Null unsets a field, except a boolean
// or a number that always has a value.
func merge[T any](base T, sent fields) (T, error) {
	var result T
	unset, err := fieldsOf(result)
	if err != nil {
		return base, err
	}
	merged, err := fieldsOf(base)
	if err != nil {
		return base, err
	}
	maps.Copy(merged, sent)

	problems := models.Problems{}
	for key := range sent {
		switch zero := string(unset[key]); {
		case !sent.null(key) || zero == "":
		case zero == "false" || zero == "0":
			problems.Addf(key, "cannot be null")
		default:
			merged[key] = unset[key]
		}
	}
	if err := schemaOf[T]().check(merged, sent, problems); err != nil {
		return base, err
	}
	// One field at a time, so that a failure has a name. What is left to fail is a number like 1e3.
	for key, value := range merged {
		if merged.null(key) {
			continue
		}
		if err := convert(fields{key: value}, &result); err != nil {
			problems.Addf(key, "has a value of the wrong form")
		}
	}
	return result, problems.Err()
}

func fieldsOf(v any) (fields, error) {
	var f fields
	err := convert(v, &f)
	return f, err
}

// convert passes a value through JSON. Numbers keep their digits, and text its characters.
func convert(from, to any) error {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(from); err != nil {
		return err
	}
	dec := json.NewDecoder(&buf)
	dec.UseNumber()
	return dec.Decode(to)
}
