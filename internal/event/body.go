package event

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sluice/models"
)

const (
	maxDepth        = 200
	byteOrderMark   = "\uFEFF"
	formType        = "application/x-www-form-urlencoded"
	cloudEventsType = "application/cloudevents+json"
)

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// inflate undoes the call's Content-Encoding.
func inflate(h http.Header, body []byte, limit int) ([]byte, error) {
	switch strings.ToLower(strings.Join(h["Content-Encoding"], ",")) {
	case "", "identity":
		return body, nil
	case "gzip", "x-gzip":
	default:
		return nil, models.Errorf(models.CodeUnsupportedEvent, "the only Content-Encoding supported is gzip")
	}
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	}
	switch {
	case err != nil:
		return nil, models.Errorf(models.CodeInvalidEvent, "the body is not valid gzip")
	case len(body) > limit:
		return nil, models.Errorf(models.CodeTooLarge, "the body inflates to more than %d bytes", limit)
	}
	return body, nil
}

// parseBody reads a body as JSON or, failing that, as a form with JSON in its payload field.
// JSON goes first because Content-Type is not signed: a replay could otherwise relabel a JSON body
// as a form, and have text quoted inside it read as the event.
func parseBody(h http.Header, body []byte) (*node, error) {
	root, err := parseJSON(body)
	if err == nil || mediaType(h) != formType || jsontext.Value(trim(body)).IsValid(lenient...) {
		return root, err
	}
	// A malformed field is left out, which matters only if it is the payload.
	form, _ := url.ParseQuery(string(trim(body)))
	if payloads := form["payload"]; len(payloads) > 0 {
		return parseJSON([]byte(payloads[len(payloads)-1]))
	}
	return nil, err
}

func parseJSON(body []byte) (*node, error) {
	data := trim(body)
	if !jsontext.Value(data).IsValid(lenient...) {
		return nil, syntaxError(bytes.TrimPrefix(body, []byte(byteOrderMark)))
	}
	// Counting is far quicker than scanning, and most bodies have too few brackets to go too deep.
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) > maxDepth {
		if _, depth := skipValue(data, 0); depth > maxDepth {
			return nil, tooDeep()
		}
	}
	return &node{raw: data}, nil
}

// syntaxError says where the JSON goes wrong. It leaves out the library's message, which quotes the body.
func syntaxError(data []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenient...)
	var err error
	for err == nil {
		if _, err = decoder.ReadToken(); decoder.StackDepth() > maxDepth {
			return tooDeep()
		}
		if err == nil && decoder.StackDepth() == 0 {
			return models.Errorf(models.CodeInvalidEvent, "the body is not JSON: more follows the value that ends at byte %d", decoder.InputOffset())
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return models.Errorf(models.CodeInvalidEvent, "the body is not JSON: it goes wrong at byte %d", syntax.ByteOffset)
	}
	return models.Errorf(models.CodeInvalidEvent, "the body is empty")
}

func tooDeep() error {
	return models.Errorf(models.CodeInvalidEvent, "the body nests deeper than %d levels", maxDepth)
}

func trim(body []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(body, []byte(byteOrderMark)), " \t\r\n")
}

// mediaType ignores parameters altogether, malformed ones included.
func mediaType(h http.Header) string {
	name, _, _ := strings.Cut(h.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(name))
}
