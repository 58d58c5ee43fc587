// Package presets holds the endpoint settings for known senders. They are data: see presets.yaml.
package presets

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"sluice/models"
)

// Checked is the strongest evidence that a preset matches its sender.
type Checked string

// The kinds of evidence, strongest first.
const (
	RunAgainstSender Checked = "run against the sender"
	PublishedVector  Checked = "published vector"
	DocsOnly         Checked = "docs only"
)

// Preset is a starting point for an endpoint.
type Preset struct {
	Name             string              `json:"name"`
	Title            string              `json:"title"`
	Endpoint         models.EndpointSpec `json:"endpoint" doc:"The settings, with the endpoint's name left empty."`
	Setup            []string            `json:"setup" doc:"The steps to take in the sender, as plain text."`
	Notes            string              `json:"notes"`
	Sample           Sample              `json:"sample"`
	SecretFromSender bool                `json:"secretFromSender" doc:"The sender makes the secret, and the endpoint is given it."`
	Checked          Checked             `json:"checked" enum:"run against the sender,published vector,docs only"`
}

// Sample is a small, unsigned call in the sender's shape. Its headers hold no event id, so that
// sending them with another body does not make that body a duplicate.
type Sample struct {
	Body    string            `json:"body"`
	Headers map[string]string `json:"headers"`
}

// All returns every preset: the general ones, then the senders by name. The caller owns the result.
func All() []Preset {
	all := make([]Preset, len(entries()))
	for i, e := range entries() {
		all[i] = decode(e.data)
	}
	return all
}

// Find returns the preset of that name. The caller owns the result.
func Find(name string) (Preset, bool) {
	i := slices.IndexFunc(entries(), func(e entry) bool { return e.name == name })
	if i < 0 {
		return Preset{}, false
	}
	return decode(entries()[i].data), true
}

//go:embed presets.yaml
var source []byte

// entry keeps a preset as JSON. Decoding it for each caller leaves no slice, map or pointer shared,
// and reads the settings exactly as the API reads a request's.
type entry struct {
	name string
	data json.RawMessage
}

var entries = sync.OnceValue(func() []entry {
	var items []any
	check(yaml.Unmarshal(source, &items))
	list := make([]entry, len(items))
	for i, item := range items {
		data, err := json.Marshal(item)
		check(err)
		list[i] = entry{decode(data).Name, data}
	}
	return list
})

func decode(data []byte) Preset {
	p := Preset{
		Endpoint: models.DefaultEndpoint(),
		Sample:   Sample{Headers: map[string]string{"Content-Type": "application/json"}},
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	check(decoder.Decode(&p))
	p.Endpoint.Preset = p.Name
	return p
}

// check panics, because the file is compiled in: a mistake in it fails every test of this package.
func check(err error) {
	if err != nil {
		panic(fmt.Errorf("presets.yaml: %w", err))
	}
}
