package event

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sluice/models"
)

const (
	// MaxElements is how far into a list [Pointer.Each] reads.
	MaxElements = 200

	maxPointerChars = 500
	maxParts        = 10
	headerPrefix    = "header:"

	// eachStep is not valid in a JSON Pointer, so a pointer that holds it never spells a real one.
	eachStep = "/~*"
)

// Pointer is a compiled JSON Pointer (RFC 6901), or the name of a header.
type Pointer struct {
	text   string
	header string
	steps  []step

	each      bool
	inElement []step
}

// step is one token of a pointer. Its index is -1 when no array has such an element.
type step struct {
	key   string
	index int
}

// ParsePointer compiles a pointer into the body. [Reader.Pointer] also takes headers.
func ParsePointer(text string) (Pointer, error) {
	switch {
	case utf8.RuneCountInString(text) > maxPointerChars:
		return Pointer{}, fmt.Errorf("must be at most %d characters", maxPointerChars)
	case !models.Storable(text):
		return Pointer{}, errors.New("must be UTF-8 text without NUL")
	case text == "":
		return Pointer{}, nil
	case text[0] != '/':
		return Pointer{}, errors.New("must be a JSON Pointer, which starts with a slash, such as /alert/id")
	case strings.Count(text, "~") != strings.Count(text, "~0")+strings.Count(text, "~1"):
		return Pointer{}, errors.New("a ~ must be written ~0, and a slash inside a key ~1")
	}
	p := Pointer{text: text}
	for token := range strings.SplitSeq(text[1:], "/") {
		key := strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
		index, err := strconv.Atoi(token)
		if err != nil || index < 0 || strconv.Itoa(index) != token {
			index = -1
		}
		p.steps = append(p.steps, step{key, index})
	}
	return p, nil
}

// String returns the pointer as it was written, which is its key in recorded facts.
func (p Pointer) String() string { return p.text }

// Each returns the pointer that reads sub in each of the first [MaxElements] elements of the list at p.
func (p Pointer) Each(sub Pointer) Pointer {
	p.text, p.each, p.inElement = p.text+eachStep+sub.text, true, sub.steps
	return p
}

// PerElement reports whether p came from [Pointer.Each].
func (p Pointer) PerElement() bool { return p.each }

// stepInto returns the step that p takes inside the value at list, if it goes there.
func (p Pointer) stepInto(list Pointer) (step, bool) {
	depth := len(list.steps)
	if len(p.steps) <= depth || !slices.Equal(p.steps[:depth], list.steps) {
		return step{}, false
	}
	return p.steps[depth], true
}
