package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"sluice/internal/manage"
)

// Write returns a manifest as YAML, with a reference to a variable wherever a secret belongs.
func Write(m manage.Manifest) ([]byte, error) {
	data, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	root, err := readNode(jsontext.NewDecoder(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	taken := map[string]int{}
	for section, entries := range pairs(root) {
		for _, entry := range entries.Content {
			if entry.Style = 0; secretKeys[section.Value] != "" {
				refer(entry, section.Value, taken)
			}
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return out.Bytes(), err
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// refer adds an entry's secret. The prefix keeps a variable that happens to be set, such as GITHUB_TOKEN, from replacing one.
func refer(entry *yaml.Node, section string, taken map[string]int) {
	variable := "SLUICE_" + strings.TrimSuffix(section, "s")
	for key, value := range pairs(entry) {
		if key.Value == "name" {
			variable += "_" + strings.Map(dropAccent, norm.NFD.String(value.Value))
		}
	}
	variable = strings.TrimRight(notInVariable.ReplaceAllString(strings.ToUpper(variable), "_"), "_")
	// No name comes out with two underscores in a row, so a numbered variable is nobody else's.
	if taken[variable]++; taken[variable] > 1 {
		variable = fmt.Sprintf("%s__%d", variable, taken[variable])
	}
	reference := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: []*yaml.Node{plain("env"), plain(variable)}}
	entry.Content = append(entry.Content, plain(secretKeys[section]), reference)
}

func dropAccent(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

// readNode turns the next JSON value into a node, keeping the order of keys and the digits of numbers.
func readNode(decoder *jsontext.Decoder) (*yaml.Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	switch token.Kind() {
	case '"':
		return plain(token.String()), nil
	case '[':
		node.Kind = yaml.SequenceNode
	case '{':
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	}
	for next := decoder.PeekKind(); next != ']' && next != '}'; next = decoder.PeekKind() {
		child, err := readNode(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	if node.Kind == yaml.SequenceNode && !slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode }) {
		node.Style = yaml.FlowStyle
	}
	_, err = decoder.ReadToken()
	return node, err
}

// plain is text without quotes, where it reads back the same and shows all that it holds.
// The encoder adds them to what would otherwise read as a number, a boolean or null.
func plain(value string) *yaml.Node {
	node := text(value)
	if !jsonNumber.MatchString(value) && value != "<<" && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		node.Style = 0
	}
	return node
}
