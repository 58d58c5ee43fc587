package models

import "github.com/danielgtaylor/huma/v2"

// Schema describes the three JSON forms of Pointers.
func (Pointers) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Description: "A JSON Pointer or header:<Name>, or a list of them. Null is unset.",
		OneOf: []*huma.Schema{
			{Type: huma.TypeString},
			{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}, Nullable: true},
		},
	}
}

// Schema says that a Value is any JSON value, not the struct that holds it.
func (Value) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }
