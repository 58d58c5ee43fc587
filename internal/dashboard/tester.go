package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sluice/internal/manage"
	"sluice/internal/presets"
	"sluice/models"
)

var (
	sampleFields = []field{
		{Name: "sample", Label: "Sample body", Kind: code},
		{Name: "headers", Label: "Headers", Kind: lines, Placeholder: "Name: value"},
	}
	sinceField = field{Name: "since", Label: "Over the", Options: periodOptions}
)

// sampleSource is the form's note of the endpoint that its sample was filled in for.
const sampleSource = "sampleFor"

// tester is the side of the automation form that tries it out.
type tester struct {
	Controls   []control
	Since      control
	EndpointID string
	// Pointers lead to the sample's values, and are suggested wherever a pointer is typed.
	Pointers []option
	Trial    *manage.TrialResult
	Backtest *manage.BacktestResult
}

// openTester fills in the preset's sample at first, and again when another endpoint is chosen.
func (v *visit) openTester(a *automationForm) (tester, error) {
	id := a.values.Get(endpointPath)
	if id != a.values.Get(sampleSource) && a.directory.Endpoints.Name(id) != "" {
		e, err := v.Manage.GetEndpoint(v.ctx, v.actor, v.team.ID, id)
		if err != nil {
			return tester{}, err
		}
		sample := presetOf(e).Sample
		var headers []string
		for _, name := range slices.Sorted(maps.Keys(sample.Headers)) {
			headers = append(headers, name+": "+sample.Headers[name])
		}
		a.values.Set("sample", indented([]byte(sample.Body)))
		a.values.Set("headers", strings.Join(headers, "\n"))
	}
	return tester{EndpointID: id, Pointers: pointersIn(a.values.Get("sample"))}, nil
}

// presetOf returns the endpoint's preset, or for one made without, the general one of its format.
func presetOf(e manage.Endpoint) presets.Preset {
	general := "autoswe"
	if e.Format == models.FormatCloudEvents {
		general = "cloudevents"
	}
	preset, _ := presets.Find(cmp.Or(e.Preset, general))
	return preset
}

// pointersIn lists the first values of a sample, as far as it is JSON.
func pointersIn(sample string) (found []option) {
	const enough, deepest = 200, 12
	dec := jsontext.NewDecoder(strings.NewReader(sample))
	for len(found) < enough {
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		within, length := dec.StackIndex(dec.StackDepth())
		isName := within == '{' && length%2 == 1
		if !isName && dec.StackDepth() <= deepest && !strings.ContainsRune("{}[]", rune(token.Kind())) {
			value := excerpt(token.String())
			found = append(found, option{excerpt(string(dec.StackPointer())), value})
		}
	}
	return found
}

// draft is the form as the tester and the backtest take it: a draft needs no name yet.
func (a *automationForm) draft() (manage.Patch[models.AutomationSpec], error) {
	doc, err := a.document()
	if slices.Equal(doc["name"], null) {
		delete(doc, "name")
	}
	return doc.patch(), err
}

func (v *visit) trySample(a *automationForm) (*manage.TrialResult, error) {
	draft, err := a.draft()
	if err != nil {
		return nil, err
	}
	trial := manage.Trial{Automation: draft, AutomationID: a.id, Sample: a.values.Get("sample"), Headers: map[string]string{}}
	for _, line := range lines.items(a.values.Get("headers")) {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			return nil, models.Invalid("headers", "must be Name: value, one to a line")
		}
		trial.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	result, err := v.Manage.TestAutomation(v.ctx, v.actor, v.team.ID, []byte(encode(trial)))
	if err != nil {
		return nil, err
	}
	return &result, nil
}

func (v *visit) backtest(a *automationForm) (*manage.BacktestResult, error) {
	draft, err := a.draft()
	if err != nil {
		return nil, err
	}
	period, _ := chosenPeriod(a.values.Get(sinceField.Name))
	request := manage.Backtest{Automation: draft, AutomationID: a.id, AsNew: a.id == "", Since: &period.Since}
	result, err := v.Manage.BacktestAutomation(v.ctx, v.actor, v.team.ID, []byte(encode(request)))
	if err != nil {
		return nil, err
	}
	return &result, nil
}
