package models

import (
	"bytes"
	"encoding/json"
)

// Kind is the JSON type of a Value.
type Kind uint8

// The kinds. The zero Value is null, which also stands for a value that is missing.
const (
	Null Kind = iota
	Text
	Number
	Bool
	List
	Object
)

// KindOf returns the kind of the valid JSON value that starts with this byte.
func KindOf(first byte) Kind {
	switch first {
	case 'n':
		return Null
	case '"':
		return Text
	case 't', 'f':
		return Bool
	case '[':
		return List
	case '{':
		return Object
	default:
		return Number
	}
}

// Value is a JSON value as far as Sluice keeps one: a number keeps its digits, and an object keeps nothing.
type Value struct {
	Kind Kind
	// Text is the text itself, a number as it was written, or "true" or "false".
	Text  string
	Items []Value
}

// Scalar reports whether v is text, a number, true or false.
func (v Value) Scalar() bool { return v.Kind == Text || v.Kind == Number || v.Kind == Bool }

// IsZero lets omitzero leave a null out.
func (v Value) IsZero() bool { return v.Kind == Null }

// MarshalJSON writes v as the JSON it stands for.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.Kind {
	case Text:
		return json.Marshal(v.Text)
	case Number, Bool:
		return []byte(v.Text), nil
	case List:
		return json.Marshal(append([]Value{}, v.Items...))
	case Object:
		return []byte("{}"), nil
	default:
		return []byte("null"), nil
	}
}

// UnmarshalJSON reads any JSON value.
func (v *Value) UnmarshalJSON(data []byte) error {
	data = bytes.TrimSpace(data)
	*v = Value{Kind: KindOf(data[0])}
	switch v.Kind {
	case Text:
		return json.Unmarshal(data, &v.Text)
	case List:
		return json.Unmarshal(data, &v.Items)
	case Number, Bool:
		v.Text = string(data)
	}
	return nil
}
