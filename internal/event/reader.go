package event

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"sluice/models"
	"sluice/signature"
)

// Reader reads the calls of one endpoint. It is safe for concurrent use.
type Reader struct {
	format    models.Format
	handshake models.Handshake
	maxBytes  int
	flowName  string
	verifier  *signature.Verifier

	eventType, id, subject, scope, time []Pointer
	split                               *Pointer
}

// NewReader checks and compiles an endpoint's pointers. Its error names each field that is wrong.
func NewReader(spec models.EndpointSpec) (*Reader, error) {
	verifier, err := signature.New(spec.Config)
	if bad, ok := errors.AsType[*signature.ConfigError](err); ok {
		return nil, models.Invalid(bad.Field, "%s", bad.Message)
	} else if err != nil {
		return nil, err
	}
	r := &Reader{
		format:    spec.Format,
		handshake: spec.Handshake,
		maxBytes:  cmp.Or(spec.MaxBodyBytes, models.DefaultMaxBodyBytes),
		verifier:  verifier,
	}
	problems := models.Problems{}
	if spec.SplitPointer != nil {
		if split, err := ParsePointer(*spec.SplitPointer); err != nil {
			problems.Addf("splitPointer", "%v", err)
		} else {
			r.split = &split
		}
	}
	compile := func(field string, texts models.Pointers, parse func(string) (Pointer, error)) []Pointer {
		parts, err := parseParts(texts, parse)
		if err == nil {
			err = r.checkReachable(parts)
		}
		if err != nil {
			problems.Addf(field, "%v", err)
		}
		return parts
	}
	r.eventType = compile("typePointer", spec.TypePointer, r.unsignedPointer)
	r.id = compile("idPointer", spec.IDPointer, r.Pointer)
	r.subject = compile("subjectPointer", spec.SubjectPointer, r.Pointer)
	r.scope = compile("scopePointer", spec.ScopePointer, r.Pointer)
	r.time = compile("timePointer", spec.TimePointer, r.Pointer)

	if spec.Hook != nil {
		r.flowName = spec.Hook.FlowName
	} else if len(spec.TypePointer) == 0 {
		problems.Addf("typePointer", "is required: it says where an event's type is, such as /type")
	}
	if len(spec.ScopePointer) == 0 && slices.ContainsFunc(r.eventType, r.unsigned) {
		problems.Addf("scopePointer", "is required when an unsigned header gives the type, or a replay could choose its own scope")
	}
	if r.split != nil && len(r.id) > 0 && !slices.ContainsFunc(r.id, r.inItem) {
		problems.Addf("idPointer", "must reach into the item, as in %s/0/id, or be unset: otherwise all items are one event", r.split)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// Pointer compiles a pointer into the body, or header:<Name> for a header that the endpoint's
// scheme vouches for. A nil Reader vouches for none.
func (r *Reader) Pointer(text string) (Pointer, error) {
	if r == nil {
		return ParsePointer(text)
	}
	p, err := r.unsignedPointer(text)
	if err == nil && r.unsigned(p) {
		return Pointer{}, fmt.Errorf("the signature does not cover the header %s, so it may give the type only", p.header)
	}
	return p, err
}

// Pointers compiles the parts of a [Name].
func (r *Reader) Pointers(texts models.Pointers) ([]Pointer, error) {
	return parseParts(texts, r.Pointer)
}

var headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]{1,100}$")

func (r *Reader) unsignedPointer(text string) (Pointer, error) {
	name, isHeader := strings.CutPrefix(text, headerPrefix)
	switch {
	case !isHeader:
		return ParsePointer(text)
	case !headerName.MatchString(name):
		return Pointer{}, errors.New("header: must be followed by a header's name, as in header:X-Event")
	case r.verifier.Carries(name):
		return Pointer{}, fmt.Errorf("the header %s holds the signature or the secret, which is never recorded", name)
	}
	return Pointer{text: text, header: http.CanonicalHeaderKey(name)}, nil
}

func (r *Reader) unsigned(p Pointer) bool {
	return p.header != "" && !r.verifier.Authenticates(p.header)
}

func (r *Reader) inItem(p Pointer) bool {
	_, inside := p.stepInto(*r.split)
	return inside
}

// checkReachable catches a pointer that splitting would leave missing in every event.
func (r *Reader) checkReachable(parts []Pointer) error {
	if r.split == nil {
		return nil
	}
	for _, p := range parts {
		if s, inside := p.stepInto(*r.split); inside && s.index != 0 {
			return fmt.Errorf("each event's item is at %s/0, so %s is always missing", r.split, p)
		}
	}
	return nil
}

func parseParts(texts models.Pointers, parse func(string) (Pointer, error)) ([]Pointer, error) {
	if len(texts) > maxParts {
		return nil, fmt.Errorf("must have at most %d parts", maxParts)
	}
	var parts []Pointer
	for i, text := range texts {
		p, err := parse(text)
		if err != nil && len(texts) > 1 {
			err = fmt.Errorf("part %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	return parts, nil
}
