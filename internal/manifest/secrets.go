package manifest

import (
	"go.yaml.in/yaml/v3"
)

// Secrets is where a file's references lead.
type Secrets struct {
	// Env holds the variables by name.
	Env map[string]string
	// File returns the secret at a path, as the manifest wrote it.
	File func(path string) (string, error)
}

// secretKeys says which key of a section's entries holds a secret.
var secretKeys = map[string]string{"endpoints": "secret", "secrets": "value"}

func holdsSecret(path []string, key string) bool {
	return len(path) == 2 && key != "" && secretKeys[path[0]] == key
}

// secret follows a reference. It returns nil for a variable that is not set.
func (c *converter) secret(reference *yaml.Node) (*yaml.Node, error) {
	reference = dereference(reference)
	var source, name string
	for key, value := range pairs(reference) {
		source, name = key.Value, dereference(value).Value
	}
	// No message quotes what stands here: it may be the secret itself.
	if len(reference.Content) != 2 || name == "" || source != "env" && source != "file" {
		return nil, c.errorAt(reference, "a secret stays out of the file: write {env: VARIABLE} or {file: path}")
	}
	value := c.secrets.Env[name]
	if source == "file" {
		var err error
		if value, err = c.secrets.File(name); err != nil {
			return nil, c.errorAt(reference, "%v", err)
		}
	}
	if value == "" {
		c.Unset = append(c.Unset, name)
		return nil, nil //nolint:nilnil // The key is left out.
	}
	return text(value), nil
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
}
