package placeholder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"sluice/models"
)

// Args returns the arguments of a workflow template's run: the one input when args is nil.
func Args(args models.Args, input json.RawMessage, runURL string) ([]json.RawMessage, error) {
	if args == nil {
		return []json.RawMessage{input}, nil
	}
	values, err := NewValues(input, runURL)
	if err != nil {
		return nil, err
	}
	return values.Args(args)
}

// Args returns a workflow's arguments: the run's input when args is nil.
func (v *Values) Args(args models.Args) ([]json.RawMessage, error) {
	if args == nil {
		return []json.RawMessage{v.input}, nil
	}
	filled := make([]json.RawMessage, len(args))
	size := 0
	for i, arg := range args {
		var err error
		if filled[i], err = v.JSON(arg); err != nil {
			return nil, fmt.Errorf("args[%d]: %w", i, err)
		}
		if size += len(filled[i]); size > maxRendered {
			return nil, fmt.Errorf("args: %w", errTooLarge)
		}
	}
	return filled, nil
}

// JSON fills in a document's strings. One that is exactly a placeholder becomes the value, of whatever type.
func (v *Values) JSON(doc json.RawMessage) (json.RawMessage, error) {
	return rewrite(doc, func(token jsontext.Token, isKey bool) (json.RawMessage, error) {
		if token.Kind() != '"' {
			return nil, nil
		}
		parts, err := parseString(token.String(), isKey)
		if err != nil {
			return nil, err
		}
		if len(parts) == 1 && !parts[0].literal() {
			return v.value(parts[0].ref)
		}
		text, err := v.join(parts, verbatim)
		return quote(text), err
	})
}

// parseJSON returns the parts of all of a document's strings.
func parseJSON(doc json.RawMessage) ([]part, error) {
	var all []part
	_, err := rewrite(doc, func(token jsontext.Token, isKey bool) (json.RawMessage, error) {
		if token.Kind() != '"' {
			return nil, nil
		}
		parts, err := parseString(token.String(), isKey)
		all = append(all, parts...)
		return nil, err
	})
	return all, err
}

// parseString refuses a placeholder in a key, where a sender could use it to override another member.
func parseString(text string, isKey bool) ([]part, error) {
	parts, err := parse(text)
	if found := refs(parts); isKey && len(found) > 0 {
		return nil, fmt.Errorf("%s cannot be in an object's key", found[0])
	}
	return parts, err
}

// rewrite copies a document, keeping the order of its keys and the digits of its numbers.
// Where replace returns a value, that takes the token's place.
func rewrite(doc json.RawMessage, replace func(token jsontext.Token, isKey bool) (json.RawMessage, error)) (json.RawMessage, error) {
	if len(doc) == 0 {
		return json.RawMessage("null"), nil
	}
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	if !jsontext.Value(doc).IsValid(lenient...) {
		return nil, errors.New("is not JSON")
	}
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(doc), lenient...), jsontext.NewEncoder(&out, lenient...)
	for {
		container, read := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		value, err := replace(token, container == '{' && read%2 == 0)
		switch {
		case err != nil:
		case value != nil:
			err = encoder.WriteValue(jsontext.Value(value))
		default:
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return nil, err
		}
		if encoder.OutputOffset() > maxRendered {
			return nil, errTooLarge
		}
	}
}

func quote(text string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, text) // The error only reports invalid UTF-8, which became U+FFFD.
	return quoted
}
