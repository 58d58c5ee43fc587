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
	"strconv"
	"strings"
	"unicode/utf8"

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

// Read parses a file in UTF-8 or UTF-16, and puts its secrets' values in. The name is for messages.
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
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && f.root == nil:
			// Taken as a manifest of nothing, a download that failed would prune everything.
			return &Error{f.name, 1, "the file is empty"}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return f.syntaxError(err, data)
		case isNull(document.Content[0]):
		case f.root != nil:
			return f.errorAt(&document, "a second document starts here: a manifest is one")
		default:
			f.root = document.Content[0]
		}
	}
}

var (
	parserMessage = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	controlChar   = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{84}\x{86}-\x{9f}]`)
)

// syntaxError finds the line for the errors that the parser gives none.
func (f *File) syntaxError(err error, data []byte) error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
	firstLine := func(guilty func([]byte) bool) int {
		return slices.IndexFunc(bytes.Split(data, []byte("\n")), guilty) + 1
	}
	switch anchor := unknownAnchor.FindStringSubmatch(cause); {
	case strings.Contains(cause, "UTF-8"):
		line, cause = firstLine(func(text []byte) bool { return !utf8.Valid(text) }), "the text is not UTF-8: save the file as that"
	case strings.Contains(cause, "control characters"):
		line = firstLine(controlChar.Match)
	case anchor != nil:
		line = firstLine(func(text []byte) bool { return bytes.Contains(text, []byte("*"+anchor[1])) })
		cause += ": put quotes around text that starts with *"
	}
	return &Error{f.name, max(line, 1), cause}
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
