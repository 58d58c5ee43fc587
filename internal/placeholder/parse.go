// Package placeholder checks and fills in the ${...} placeholders of a template.
//
// Text is read once, so a value is never taken for a placeholder, and each value is encoded for the
// place it lands in. Only secrets and the repository's addresses can say where a call goes.
package placeholder

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Source is what a placeholder reads from.
type Source string

// The sources.
const (
	Inputs     Source = "inputs"
	Event      Source = "event"
	Run        Source = "run"
	Repository Source = "repository"
	Steps      Source = "steps"
	Secrets    Source = "secrets"
)

// Ref is one placeholder.
type Ref struct {
	Source Source
	Name   string
	// Pointer reaches into a step's result.
	Pointer string
}

// The repository's values that a run's input does not hold.
var (
	APIURL     = Ref{Source: Repository, Name: "apiUrl"}
	Credential = Ref{Source: Repository, Name: "credential"}
)

// String is the placeholder as a template writes it.
func (r Ref) String() string { return "${" + string(r.Source) + "." + r.Name + r.Pointer + "}" }

// Sensitive reports whether the value must stay out of histories, errors and logs.
func (r Ref) Sensitive() bool { return r.Source == Secrets || r == Credential }

var (
	fields = map[Source][]string{
		Event:      {"endpointId", "type", "id", "subject", "scope", "time"},
		Run:        {"description", "ticketId", "url"},
		Repository: {"id", "name", "url", "defaultBranch", APIURL.Name, Credential.Name},
	}
	secretName = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
)

// part is literal text, or a placeholder when ref has a source.
type part struct {
	text string
	ref  Ref
}

func (p part) literal() bool { return p.ref.Source == "" }

// parse splits text into parts. No literal part is empty or next to another.
func parse(text string) ([]part, error) {
	var parts []part
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, part{text: literal.String()})
			literal.Reset()
		}
	}
	for {
		before, after, found := strings.Cut(text, "${")
		literal.WriteString(before)
		if !found {
			flush()
			return parts, nil
		}
		if strings.HasSuffix(before, "$") {
			literal.WriteString("{")
			text = after
			continue
		}
		inside, rest, closed := strings.Cut(after, "}")
		if !closed {
			return nil, errors.New("a placeholder has no closing }; write $${ for a literal ${")
		}
		ref, err := parseRef(inside)
		if err != nil {
			return nil, fmt.Errorf("%.80q %w", "${"+inside+"}", err)
		}
		flush()
		parts = append(parts, part{ref: ref})
		text = rest
	}
}

func parseRef(text string) (Ref, error) {
	source, name, _ := strings.Cut(text, ".")
	ref := Ref{Source: Source(source), Name: name}
	switch ref.Source {
	case Inputs:
	case Event, Run, Repository:
		if known := fields[ref.Source]; !slices.Contains(known, name) {
			return ref, fmt.Errorf("is unknown: %s has %s", source, strings.Join(known, ", "))
		}
	case Secrets:
		if !secretName.MatchString(name) {
			return ref, errors.New("does not name a secret")
		}
	case Steps:
		if at := strings.IndexByte(name, '/'); at >= 0 {
			ref.Name, ref.Pointer = name[:at], name[at:]
		}
		if !stepName.MatchString(ref.Name) || !jsontext.Pointer(ref.Pointer).IsValid() {
			return ref, errors.New("must be a step's name and a JSON Pointer, as in ${steps.create/issue/id}")
		}
	default:
		return ref, errors.New("must start with inputs, event, run, repository, steps or secrets; write $${ for a literal ${")
	}
	return ref, nil
}
