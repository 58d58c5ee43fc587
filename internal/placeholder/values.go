package placeholder

import (
	"encoding/json"
	"fmt"
	"strings"
)

// maxRendered bounds one filled-in text or document. It is half of what Temporal takes as a payload.
const maxRendered = 1 << 20

var errTooLarge = fmt.Errorf("is over %d bytes with its placeholders filled in", maxRendered)

// Values is what a run's placeholders stand for. No error of its methods quotes a value.
type Values struct {
	input json.RawMessage
	known map[Ref]json.RawMessage
}

// NewValues reads the values that a run's input holds.
func NewValues(input json.RawMessage, runURL string) (*Values, error) {
	var top map[string]json.RawMessage
	if err := json.Unmarshal(input, &top); err != nil {
		return nil, fmt.Errorf("read the run's input: %w", err)
	}
	v := &Values{input: input, known: map[Ref]json.RawMessage{}}
	for name, value := range top {
		v.Set(Ref{Source: Inputs, Name: name}, value)
	}
	for _, source := range []Source{Event, Repository} {
		var object map[string]json.RawMessage
		// A run with no repository may have an input of that name and of any type.
		if json.Unmarshal(top[string(source)], &object) != nil {
			continue
		}
		for name, value := range object {
			if ref := (Ref{Source: source, Name: name}); ref != APIURL && ref != Credential {
				v.Set(ref, value)
			}
		}
	}
	v.Set(Ref{Source: Repository, Name: "id"}, top["connectionId"])
	v.Set(Ref{Source: Repository, Name: "defaultBranch"}, top["baseBranch"])
	v.Set(Ref{Source: Run, Name: "description"}, top["description"])
	v.Set(Ref{Source: Run, Name: "ticketId"}, top["ticketId"])
	v.SetText(Ref{Source: Run, Name: "url"}, runURL)
	return v, nil
}

// Set gives a placeholder a JSON value. Nil leaves it without one.
func (v *Values) Set(ref Ref, value json.RawMessage) { v.known[ref] = value }

// SetText gives a placeholder a text.
func (v *Values) SetText(ref Ref, text string) { v.Set(ref, quote(text)) }

func (v *Values) value(ref Ref) (json.RawMessage, error) {
	if value := v.known[ref]; value != nil {
		return value, nil
	}
	switch ref.Source {
	case Inputs, Event:
		return json.RawMessage("null"), nil
	case Repository:
		return nil, fmt.Errorf("%s has no value: the automation names no repository", ref)
	case Steps:
		return nil, fmt.Errorf("%s has no value: the result of step %s holds nothing there", ref, ref.Name)
	default:
		return nil, fmt.Errorf("%s has no value", ref)
	}
}

// text is a value among other text: null is nothing, and anything but a string is its JSON.
func (v *Values) text(ref Ref) (string, error) {
	value, err := v.value(ref)
	if err != nil {
		return "", err
	}
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text, nil
	}
	return string(value), nil
}

// join writes literal parts as they are, and values through encode.
func (v *Values) join(parts []part, encode func(string) string) (string, error) {
	var out strings.Builder
	for _, p := range parts {
		if p.literal() {
			out.WriteString(p.text)
			continue
		}
		text, err := v.text(p.ref)
		if err != nil {
			return "", err
		}
		out.WriteString(encode(text))
		if out.Len() > maxRendered {
			return "", errTooLarge
		}
	}
	return out.String(), nil
}

// Text fills in plain text.
func (v *Values) Text(text string) (string, error) { return v.fill(text, verbatim) }

func (v *Values) fill(text string, encode func(string) string) (string, error) {
	parts, err := parse(text)
	if err != nil {
		return "", err
	}
	return v.join(parts, encode)
}

func verbatim(text string) string { return text }

// percentEncode escapes the bytes of text that unsafe picks.
func percentEncode(text string, unsafe func(byte) bool) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if unsafe(b) {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
