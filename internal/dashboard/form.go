package dashboard

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"sluice/models"
)

// document is a request for package manage, by path. A path such as hook.flowName is one level deep.
type document map[string]json.RawMessage

// patch is the document as JSON. An object with nothing set in it is null.
func (d document) patch() []byte {
	whole := map[string]json.RawMessage{}
	objects := map[string]map[string]json.RawMessage{}
	for path, value := range d {
		outer, inner, nested := strings.Cut(path, ".")
		if !nested {
			whole[path] = value
			continue
		}
		if whole[outer] = null; string(value) == "null" {
			continue
		}
		if objects[outer] == nil {
			objects[outer] = map[string]json.RawMessage{}
		}
		objects[outer][inner] = value
	}
	for name, object := range objects {
		whole[name] = encode(object)
	}
	return encode(whole)
}

// take moves a value that belongs to another request out of the document.
func (d document) take(path string) json.RawMessage {
	value := d[path]
	delete(d, path)
	return value
}

// takeFlag is take for a checkbox.
func (d document) takeFlag(path string) bool { return string(d.take(path)) == "true" }

// documentOf is the inverse of patch, for a stored value.
func documentOf(value any) document {
	var whole document
	_ = json.Unmarshal(encode(value), &whole)
	flat := maps.Clone(whole)
	for outer, raw := range whole {
		var object document
		if json.Unmarshal(raw, &object) == nil {
			for inner, value := range object {
				flat[outer+"."+inner] = value
			}
		}
	}
	return flat
}

// form is what has been typed into a set of fields, and what was wrong with it.
type form struct {
	values  url.Values
	refused *models.Error
	// unplaced are the problems that no control has shown yet.
	unplaced map[string]string
}

// fill sets the fields to a stored value's.
func (f *form) fill(fields []field, value any) {
	doc := documentOf(value)
	for _, fd := range fields {
		f.values.Set(fd.Name, fd.Kind.format(doc[fd.Name]))
	}
}

// read returns what the fields say. One that does not apply is null.
func (f *form) read(fields []field, problems models.Problems) document {
	doc := document{}
	for _, fd := range fields {
		typed := f.values.Get(fd.Name)
		if when := strings.Fields(fd.When); len(when) > 0 && !slices.Contains(when[1:], f.values.Get(when[0])) {
			typed = ""
		}
		value, err := fd.Kind.parse(typed)
		if err != nil {
			problems.Addf(fd.Name, "%v", err)
		} else if fd.Kind != password || typed != "" {
			doc[fd.Name] = value
		}
	}
	return doc
}

// refuse keeps err for the form to show. It returns an error that needs a page of its own.
func (f *form) refuse(err error) error {
	if f.refused = refusal(err); f.refused == nil {
		return err
	}
	f.unplaced = maps.Clone(f.refused.Fields)
	return nil
}

// control is a field as it is drawn.
type control struct {
	field
	Value, Problem string
}

func (f *form) control(fd field) control {
	c := control{fd, f.values.Get(fd.Name), f.problem(fd.Name)}
	if fd.Kind == password {
		c.Value = ""
	}
	// A browser would otherwise pick the first option, and a save would change what nobody touched.
	if fd.Options != nil && c.Value != "" && !slices.ContainsFunc(fd.Options, func(o option) bool { return o.Value == c.Value }) {
		c.Options = append(slices.Clip(c.Options), option{c.Value, c.Value + " (not available)"})
	}
	return c
}

func (f *form) controls(fields []field) []control {
	controls := make([]control, len(fields))
	for i, fd := range fields {
		controls[i] = f.control(fd)
	}
	return controls
}

// problem takes what is wrong at a path or under it.
func (f *form) problem(path string) string {
	var found []string
	for _, at := range slices.Sorted(maps.Keys(f.unplaced)) {
		rest, under := strings.CutPrefix(at, path)
		switch {
		case under && rest == "":
			found = append(found, models.Sentence(f.unplaced[at]))
		case under && strings.ContainsAny(rest[:1], ".["):
			found = append(found, at+": "+strings.TrimSuffix(f.unplaced[at], ".")+".")
		default:
			continue
		}
		delete(f.unplaced, at)
	}
	return strings.Join(found, " ")
}

// Summary is what the top of the form says, once every control has taken its own problem.
func (f *form) Summary() (lines []string) {
	switch {
	case f.refused == nil:
		return nil
	case len(f.refused.Fields) == 0:
		return []string{models.Sentence(f.refused.Message)}
	case len(f.unplaced) < len(f.refused.Fields):
		lines = []string{"Check the marked fields."}
	}
	for _, at := range slices.Sorted(maps.Keys(f.unplaced)) {
		lines = append(lines, at+": "+f.unplaced[at])
	}
	return lines
}

// Multiline reports whether the control is a text area.
func (c control) Multiline() bool {
	return c.Kind == lines || c.Kind == pointers || c.Kind == code || c.Kind == prose
}

// Rows is the height that fits the value, within reason.
func (c control) Rows() int {
	return min(1+max(strings.Count(c.Value, "\n"), strings.Count(c.Placeholder, "\n")), 24)
}
