package manifest

import (
	"bytes"
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/internal/manage"
)

// maxDepth is under the server's limit, and also ends an alias that contains itself.
const maxDepth = 60

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)

// converter writes YAML nodes as JSON. Decoding them into Go values would round numbers and lose the order of keys.
type converter struct {
	*File
	secrets Secrets
	out     bytes.Buffer
	// merged counts the work of merges, which can be large and still write little.
	merged int
}

func (c *converter) checkSections() error {
	if c.root.Kind != yaml.MappingNode {
		return c.errorAt(c.root, "a manifest is a mapping with the keys %s", strings.Join(sections, ", "))
	}
	for key, value := range pairs(c.root) {
		if !slices.Contains(sections, key.Value) {
			return c.errorAt(key, "%q is not one of the sections %s", key.Value, strings.Join(sections, ", "))
		}
		if value = dereference(value); value.Kind != yaml.SequenceNode && !isNull(value) {
			return c.errorAt(key, "%s must be a list: start each entry with a dash", key.Value)
		}
	}
	return nil
}

// write takes the keys that lead to the node as path, with an empty one for an item of a list.
func (c *converter) write(node *yaml.Node, path []string) error {
	if err := c.checkSize(node, len(path)); err != nil {
		return err
	}
	node = dereference(node)
	if !strings.HasPrefix(node.ShortTag(), "!!") {
		return c.errorAt(node, "%s is read as a YAML tag: put quotes around text that starts with !", node.Tag)
	}
	switch node.Kind {
	case yaml.MappingNode:
		return c.writeMapping(node, path)
	case yaml.SequenceNode:
		c.out.WriteByte('[')
		for i, item := range node.Content {
			c.separate(i)
			if err := c.write(item, append(path, "")); err != nil {
				return err
			}
		}
		c.out.WriteByte(']')
		return nil
	default:
		return c.writeScalar(node)
	}
}

func (c *converter) checkSize(node *yaml.Node, depth int) error {
	switch {
	case depth > maxDepth:
		return c.errorAt(node, "this is nested more than %d levels deep, or is an alias that contains itself", maxDepth)
	case c.out.Len()+c.merged > manage.MaxManifestBytes:
		return c.errorAt(node, "with its aliases expanded, the manifest is over the limit of %d MiB", manage.MaxManifestBytes>>20)
	}
	return nil
}

func (c *converter) writeMapping(node *yaml.Node, path []string) error {
	members, err := c.members(node, len(path))
	if err != nil {
		return err
	}
	c.out.WriteByte('{')
	written := 0
	for _, m := range members {
		if holdsSecret(path, m.key.Value) {
			if m.value, err = c.secret(m.value); err != nil {
				return err
			} else if m.value == nil {
				continue
			}
		}
		c.separate(written)
		written++
		c.writeText(m.key.Value)
		c.out.WriteByte(':')
		if err := c.write(m.value, append(path, m.key.Value)); err != nil {
			return err
		}
	}
	c.out.WriteByte('}')
	return nil
}

type member struct{ key, value *yaml.Node }

// members returns a mapping's own keys, then those that it merges with << and does not set itself.
func (c *converter) members(node *yaml.Node, depth int) ([]member, error) {
	if err := c.checkSize(node, depth); err != nil {
		return nil, err
	}
	var (
		members []member
		sources []*yaml.Node
	)
	seen := map[string]*yaml.Node{}
	for key, value := range pairs(node) {
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, c.errorAt(key, "a key must be text")
		case seen[key.Value] != nil:
			return nil, c.errorAt(key, "%s is already set on line %d", key.Value, seen[key.Value].Line)
		case key.ShortTag() != "!!merge":
			members = append(members, member{key, value})
		case value.Kind == yaml.SequenceNode:
			sources = value.Content
		default:
			sources = []*yaml.Node{value}
		}
		seen[key.Value] = key
	}
	for _, source := range sources {
		if dereference(source).Kind != yaml.MappingNode {
			return nil, c.errorAt(source, "<< merges mappings only")
		}
		inherited, err := c.members(dereference(source), depth+1)
		if err != nil {
			return nil, err
		}
		c.merged += 8 * (1 + len(inherited))
		for _, m := range inherited {
			if seen[m.key.Value] == nil {
				seen[m.key.Value], members = m.key, append(members, m)
			}
		}
	}
	return members, nil
}

func (c *converter) writeScalar(node *yaml.Node) error {
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		c.out.WriteString("null")
	case tag == "!!bool":
		var value bool
		if node.Decode(&value) != nil {
			return c.errorAt(node, "%q is not true or false", node.Value)
		}
		c.out.WriteString(strconv.FormatBool(value))
	// The parser takes a number too large for a float as text.
	case (node.Style == 0 || tag != "!!str") && jsonNumber.MatchString(node.Value):
		c.out.WriteString(node.Value)
	case tag == "!!int" || tag == "!!float":
		// YAML versions disagree on forms like 010 and 1_000, and a postcode or a version is no number at all.
		return c.errorAt(node, "%s is ambiguous: write a number in plain decimal digits, and put quotes around text", node.Value)
	default:
		c.writeText(node.Value)
	}
	return nil
}

func (c *converter) writeText(text string) {
	quoted, _ := json.Marshal(text) // Text always encodes.
	c.out.Write(quoted)
}

func (c *converter) separate(index int) {
	if index > 0 {
		c.out.WriteByte(',')
	}
}

func dereference(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// pairs yields a mapping's keys and values, and nothing for any other node.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}
