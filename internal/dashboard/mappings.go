package dashboard

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"sluice/models"
)

// mapping fills one input from the event.
type mapping struct{ input, pointer string }

func mappingsOf(fields map[string]string) (rows []mapping) {
	for _, input := range slices.Sorted(maps.Keys(fields)) {
		rows = append(rows, mapping{input, pointer.format(encode(fields[input]))})
	}
	return rows
}

func mappingAt(i int) string { return fmt.Sprintf("%s[%d]", mappingPath, i) }

func readMappings(values url.Values, edit rowEdit) (rows []mapping) {
	for i := 0; values.Has(mappingAt(i) + ".input"); i++ {
		if at := mappingAt(i); at != edit.remove {
			rows = append(rows, mapping{strings.TrimSpace(values.Get(at + ".input")), values.Get(at + ".pointer")})
		}
	}
	if edit.add == mappingPath {
		rows = append(rows, mapping{})
	}
	return rows
}

// mappedFields reports what an object cannot express: a half-filled row, and one input in two rows.
func mappedFields(rows []mapping, problems models.Problems) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	for i, row := range rows {
		from, _ := pointer.parse(row.pointer)
		switch unset := slices.Equal(from, null); {
		case row.input == "" && unset:
		case row.input == "":
			problems.Addf(mappingAt(i)+".input", "is required")
		case unset:
			problems.Addf(mappingAt(i)+".pointer", "is required")
		case fields[row.input] != nil:
			problems.Addf(mappingAt(i)+".input", "is filled by an earlier row")
		default:
			fields[row.input] = from
		}
	}
	return fields
}

type mappingControls struct {
	Path, Problem  string
	Input, Pointer control
}

func (f *form) drawMappings(rows []mapping) []mappingControls {
	drawn := make([]mappingControls, len(rows))
	for i, row := range rows {
		at := mappingAt(i)
		input := field{Name: at + ".input", Label: "Input", Placeholder: "Input", Suggest: "input-names"}
		from := field{Name: at + ".pointer", Label: "Pointer", Kind: pointer, Placeholder: "/summary", Suggest: "pointers"}
		drawn[i] = mappingControls{
			Path: at, Problem: f.problem(mappingPath + "." + row.input),
			Input: control{input, row.input, f.problem(input.Name)}, Pointer: control{from, row.pointer, f.problem(from.Name)},
		}
	}
	return drawn
}
