// Package manifest reads and writes a team's configuration as YAML. It knows the file's form and where
// its secrets come from; what the entries mean is the server's to check.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/internal/manage"
	"sluice/models"
)

// MaxBytes bounds a file. Its aliases can expand it as far as manage.MaxManifestBytes.
const MaxBytes = 4 << 20

var sections = []string{"secrets", "endpoints", "templates", "automations"}

// File is a manifest that remembers where each part of it was written.
type File struct {
	Manifest manage.Manifest
	// Unset lists the variables that the file takes a secret from and that have no value. Those secrets count as not given.
	Unset []string

	name string
	root *yaml.Node
}

// Error is a mistake at a line of a file.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

func (f *File) errorAt(node *yaml.Node, format string, args ...any) error {
	return &Error{f.name, node.Line, fmt.Sprintf(format, args...)}
}

// Read parses a file, and puts its secrets' values in. The name is for messages.
func Read(name string, data []byte, secrets Secrets) (*File, error) {
	f := &File{name: name}
	if err := f.parse(data); err != nil {
		return nil, err
	}
	c := converter{File: f, secrets: secrets}
	if err := c.checkSections(); err != nil {
		return nil, err
	}
	if err := c.write(f.root, nil); err != nil {
		return nil, err
	}
	return f, json.Unmarshal(c.out.Bytes(), &f.Manifest)
}

func (f *File) parse(data []byte) error {
	found, err := documents(data)
	switch {
	case err != nil:
		return f.syntaxError(err, data)
	case len(found) == 0:
		// Taken as a manifest of nothing, a download that failed would prune everything.
		return &Error{f.name, 1, "the file is empty"}
	case len(found) > 1:
		return f.errorAt(found[1], "a second document starts here: a manifest is one")
	}
	f.root = found[0].Content[0]
	return nil
}

// documents leaves out the empty ones, such as follows a last ---.
func documents(data []byte) (found []*yaml.Node, _ error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		document := &yaml.Node{}
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, err
		case !isNull(document.Content[0]):
			found = append(found, document)
		}
	}
}

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxError blames the first line up to which the file already fails this way. The parser's own
// line is missing, one short, or that of the enclosing block, depending on the mistake.
func (f *File) syntaxError(err error, data []byte) error {
	lines := bytes.SplitAfter(data, []byte("\n"))
	upTo := func(index int) []byte { return bytes.Join(lines[:index+1], nil) }
	index := sort.Search(len(lines)-1, func(i int) bool {
		_, early := documents(upTo(i))
		return early != nil && early.Error() == err.Error()
	})
	cause := parserPrefix.ReplaceAllString(err.Error(), "")
	switch {
	case strings.Contains(cause, "UTF-8"):
		cause = "the text is not UTF-8: save the file as that"
	case bytes.Contains(upTo(index), []byte(":\u00a0")):
		cause += ": a colon on or above this line is followed by a no-break space, where YAML needs a plain one"
	case bytes.HasPrefix(lines[index], []byte("```")):
		cause = "this is a Markdown fence, not YAML: remove it"
	case strings.HasPrefix(cause, "unknown anchor"), strings.Contains(cause, "alphabetic or numeric"):
		cause += ": put quotes around text that starts with * or &"
	case strings.Contains(cause, "cannot start any token"):
		cause += ": indent with spaces, and put quotes around text that starts with @, % or `"
	}
	return &Error{f.name, index + 1, cause}
}

// Explain turns the server's refusal of the manifest into one error for each line at fault.
func (f *File) Explain(err error) error {
	refusal, ok := errors.AsType[*models.Error](err)
	if !ok || len(refusal.Fields) == 0 {
		return err
	}
	var located []*Error
	for _, path := range slices.Sorted(maps.Keys(refusal.Fields)) {
		located = append(located, &Error{f.name, f.lineOf(path), path + ": " + refusal.Fields[path]})
	}
	slices.SortStableFunc(located, func(a, b *Error) int { return cmp.Compare(a.Line, b.Line) })
	errs := make([]error, len(located))
	for i, e := range located {
		errs[i] = e
	}
	return errors.Join(errs...)
}

// lineOf follows a path such as automations[2].filters.match[0].op as far as the file has it.
func (f *File) lineOf(path string) int {
	node, line := f.root, f.root.Line
	for node != nil {
		var at *yaml.Node
		if at, node, path = f.step(dereference(node), strings.TrimPrefix(path, ".")); at != nil {
			line = at.Line
		}
	}
	return line
}

// step takes a path's first part. It returns where that is written, its value, and the rest of the path.
func (f *File) step(node *yaml.Node, path string) (at, value *yaml.Node, rest string) {
	if node.Kind == yaml.SequenceNode {
		digits, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i], rest
		}
		return nil, nil, ""
	}
	// A key can hold a dot, so the keys are tried on the path and not the other way round.
	for key, value := range pairs(node) {
		if rest, ok := strings.CutPrefix(path, key.Value); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return key, value, rest
		}
	}
	return nil, nil, ""
}
