package dashboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// kind is how a field's text stands for a JSON value. Empty text is null, for every kind but checkbox.
type kind string

const (
	// text is the zero kind. It is trimmed.
	text kind = ""
	// verbatim keeps white space, which matters in "Bearer ".
	verbatim kind = "verbatim"
	// password is verbatim, is left out when empty, and is never written back into a page.
	password kind = "password"
	number   kind = "number"
	// money is typed as 12.50 and sent as cents.
	money    kind = "money"
	checkbox kind = "checkbox"
	// lines is a list of text, one item to a line.
	lines kind = "lines"
	// pointer is text in which "" stands for the empty pointer, and pointers is lines of that.
	pointer  kind = "pointer"
	pointers kind = "pointers"
	// literal is a number, true or false if it reads as one, and else text. Quotes force text.
	literal kind = "literal"
	// code is any JSON.
	code kind = "code"
	// prose is several lines of text.
	prose kind = "prose"
	// moment is a date with a time of day.
	moment kind = "moment"
)

// field describes one control. Its Name is the path of its value in the document.
type field struct {
	Name, Label, Help string
	Kind              kind
	// Options make the control a choice.
	Options                   []option
	Placeholder, Autocomplete string
	// Suggest is the id of a list of suggestions.
	Suggest string
	// When is another field's name and the values of it for which this one applies, with spaces between.
	When string
	// Half fields sit two to a row.
	Half bool
	// Redraw marks a choice on which other fields depend.
	Redraw bool
}

type option struct{ Value, Label string }

// plainOptions are labelled with their values.
func plainOptions[S ~string](values ...S) []option {
	options := make([]option, len(values))
	for i, value := range values {
		options[i] = option{string(value), string(value)}
	}
	return options
}

// labelOf returns a value's label, or the value itself if it is not among the options.
func labelOf(options []option, value string) string {
	if i := slices.IndexFunc(options, func(o option) bool { return o.Value == value }); i >= 0 {
		return options[i].Label
	}
	return value
}

func optional(label string, options []option) []option {
	return slices.Concat([]option{{"", label}}, options)
}

const emptyPointer = `""`

var (
	null   = json.RawMessage("null")
	amount = regexp.MustCompile(`^(\d{1,13})(?:\.(\d{1,2}))?$`)
)

// parse returns the value that typed stands for. It refuses only what has no JSON form.
func (k kind) parse(typed string) (json.RawMessage, error) {
	if k != verbatim && k != password {
		typed = strings.TrimSpace(strings.ReplaceAll(typed, "\r\n", "\n"))
	}
	switch {
	case k == checkbox:
		return encode(typed != ""), nil
	case typed == "":
		return null, nil
	}
	switch k {
	case number:
		n, err := strconv.ParseInt(typed, 10, 64)
		if err != nil {
			return nil, errors.New("must be a whole number")
		}
		return encode(n), nil
	case money:
		parts := amount.FindStringSubmatch(typed)
		if parts == nil {
			return nil, errors.New("must be an amount such as 250 or 0.40")
		}
		return number.parse(parts[1] + (parts[2] + "00")[:2])
	case lines, pointers:
		return encode(k.items(typed)), nil
	case pointer:
		return encode(pointers.items(typed)[0]), nil
	case literal:
		if jsontext.Value(typed).IsValid() && !strings.ContainsAny(typed[:1], "[{n") {
			return json.RawMessage(typed), nil
		}
	case code:
		var value json.RawMessage
		if err := json.Unmarshal([]byte(typed), &value); err != nil {
			return nil, errors.New("is not valid JSON" + whereIn(typed, err))
		}
		return value, nil
	}
	return encode(typed), nil
}

func (k kind) items(typed string) (items []string) {
	for line := range strings.Lines(typed) {
		switch line = strings.TrimSpace(line); {
		case k == pointers && line == emptyPointer:
			items = append(items, "")
		case line != "":
			items = append(items, line)
		}
	}
	return items
}

func whereIn(typed string, err error) string {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return ""
	}
	return ", on line " + strconv.Itoa(1+strings.Count(typed[:syntax.Offset], "\n")) + ": " + syntax.Error()
}

// format is the inverse of parse.
func (k kind) format(value json.RawMessage) string {
	var single string
	var list []json.RawMessage
	isText := json.Unmarshal(value, &single) == nil
	switch {
	case len(value) == 0 || bytes.Equal(value, null) || k == password || k == checkbox && string(value) == "false":
		return ""
	case k == code:
		return indented(value)
	case k == money:
		cents, _ := strconv.ParseInt(string(value), 10, 64)
		return decimal(cents)
	case k == literal && isText:
		if again, _ := k.parse(single); !bytes.Equal(again, encode(single)) || strings.ContainsAny(single, "\r\n") {
			return string(encode(single))
		}
		return single
	case (k == pointer || k == pointers) && isText && single == "":
		return emptyPointer
	case isText:
		return single
	case json.Unmarshal(value, &list) == nil:
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = k.format(item)
		}
		return strings.Join(items, "\n")
	}
	return string(value)
}

// encode is for values that always marshal.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return laidOut(data)
}

// indented lays JSON out for reading.
func indented(value json.RawMessage) string { return string(laidOut(value, jsontext.WithIndent("  "))) }

// laidOut drops needless escapes, so that <, > and & read as they were typed. What is not
// well-formed stays as it is, for package manage to refuse.
func laidOut(data []byte, layout ...jsontext.Options) []byte {
	out, err := jsontext.AppendFormat(nil, data, layout...)
	if err != nil {
		return data
	}
	return out
}
