package rules

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxExpansion bounds the work of validating one payload. Forty definitions that each refer twice
// to the next fit in two kilobytes, and would take a trillion steps.
const maxExpansion = 50_000

// expansion counts the schemas in s with every $ref written out, stopping just past the limit.
// A schema that contains itself counts once.
func expansion(s *jsonschema.Schema, counted map[*jsonschema.Schema]int) int {
	if s == nil {
		return 0
	}
	if total, ok := counted[s]; ok {
		return total
	}
	total := 1
	counted[s] = total
	for _, part := range subschemas(s) {
		total = min(total+expansion(part, counted), maxExpansion+1)
	}
	counted[s] = total
	return total
}

func subschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	parts := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{
		s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else,
		s.PropertyNames, s.UnevaluatedProperties, s.Contains, s.Items2020, s.UnevaluatedItems,
	})
	if s.DynamicRef != nil {
		parts = append(parts, s.DynamicRef.Ref)
	}
	parts = slices.AppendSeq(parts, maps.Values(s.Properties))
	parts = slices.AppendSeq(parts, maps.Values(s.PatternProperties))
	parts = slices.AppendSeq(parts, maps.Values(s.DependentSchemas))
	for _, keyword := range slices.AppendSeq([]any{s.AdditionalProperties, s.Items, s.AdditionalItems}, maps.Values(s.Dependencies)) {
		switch k := keyword.(type) {
		case *jsonschema.Schema:
			parts = append(parts, k)
		case []*jsonschema.Schema:
			parts = append(parts, k...)
		}
	}
	return parts
}
