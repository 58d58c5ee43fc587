package schema

import (
	"io/fs"
	"regexp"
	"strings"
)

// optionalIndex matches a visibility index on a column that most rows leave empty: a search attribute,
// whose names are capitalised, a parent, or a figure that is known only once the workflow has closed.
var optionalIndex = regexp.MustCompile(`(CREATE INDEX [^;]+? ON executions_visibility\s+(?:USING GIN )?\(namespace_id,\s*` +
	`([A-Z]\w+|parent_\w+|history_\w+|execution_duration|state_transition_count)\b[^;]*);`)

// sparseFiles gives its SQL through sparse.
type sparseFiles struct{ fs.FS }

func (f sparseFiles) ReadFile(name string) ([]byte, error) {
	text, err := fs.ReadFile(f.FS, name)
	return []byte(sparse(string(text))), err
}

// sparse leaves empty values out of those indexes. As shipped, each write of a workflow
// adds an entry to some seventy indexes. A search for a value uses them as before.
func sparse(statements string) string {
	return optionalIndex.ReplaceAllStringFunc(statements, func(index string) string {
		parts := optionalIndex.FindStringSubmatch(index)
		// Every list of workflows asks for the rows where this one is empty.
		if parts[2] == "TemporalNamespaceDivision" || strings.Contains(index, "WHERE") {
			return index
		}
		return parts[1] + " WHERE " + parts[2] + " IS NOT NULL;"
	})
}
