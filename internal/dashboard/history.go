package dashboard

import (
	"net/url"
	"strings"
	"time"

	"sluice/internal/manage"
	"sluice/models"
)

// minuteLayout is what a datetime-local control sends. The dashboard reads it as UTC.
const minuteLayout = "2006-01-02T15:04"

// filterNames are the query parameters that narrow the history.
var filterNames = []string{"endpointId", "automationId", "outcome", "runStatus", "eventId", "subject", "hours", "since", "until"}

func readFilter(values url.Values) (manage.DecisionFilter, error) {
	problems := models.Problems{}
	timeOf := func(name string) time.Time {
		for _, layout := range []string{minuteLayout, time.RFC3339} {
			if t, err := time.Parse(layout, values.Get(name)); err == nil {
				return t.UTC()
			}
		}
		if values.Get(name) != "" {
			problems.Addf(name, "must be a time such as %s", minuteLayout)
		}
		return time.Time{}
	}
	f := manage.DecisionFilter{
		EndpointID: values.Get("endpointId"), AutomationID: values.Get("automationId"),
		Outcome: values.Get("outcome"), RunStatus: models.RunStatus(values.Get("runStatus")),
		EventID: strings.TrimSpace(values.Get("eventId")), Subject: strings.TrimSpace(values.Get("subject")),
		Since: timeOf("since"), Until: timeOf("until"),
	}
	if f.Since.IsZero() && values.Get("hours") != "" {
		period, _ := chosenPeriod(values.Get("hours"))
		f.Since = period.Since
	}
	return f, problems.Err()
}

// filterQuery keeps of values the filters that are set.
func filterQuery(values url.Values) url.Values {
	kept := url.Values{}
	for _, name := range filterNames {
		if values.Get(name) != "" {
			kept.Set(name, values.Get(name))
		}
	}
	return kept
}

func labelOptions(labels manage.Labels) []option {
	options := make([]option, len(labels))
	for i, label := range labels {
		options[i] = option{label.ID, label.Name}
	}
	return options
}

func filterFields(d manage.Directory) (main, more []field) {
	var nothingRan []string
	for _, o := range models.RetryableOutcomes() {
		nothingRan = append(nothingRan, string(o))
	}
	byOutcome := []option{{"", "Any outcome"}, {strings.Join(nothingRan, ","), "Nothing ran"}}
	for _, o := range models.Outcomes() {
		byOutcome = append(byOutcome, option{string(o), outcomeWords(o).Label})
	}
	byStatus := []option{{"", "Any run status"}}
	for _, s := range models.RunStatuses() {
		byStatus = append(byStatus, option{string(s), statusWords(s).Label})
	}
	main = []field{
		{Name: "endpointId", Label: "Endpoint", Options: optional("Any endpoint", labelOptions(d.Endpoints))},
		{Name: "automationId", Label: "Automation", Options: optional("Any automation", labelOptions(d.Automations))},
		{Name: "outcome", Label: "Outcome", Options: byOutcome},
		{Name: "runStatus", Label: "Run status", Options: byStatus},
		{Name: "hours", Label: "Period", Options: optional("Any time", periodOptions)},
	}
	return main, []field{
		{Name: "eventId", Label: "Event id"},
		{Name: "subject", Label: "Subject"},
		{Name: "since", Label: "From, UTC", Kind: moment},
		{Name: "until", Label: "Before, UTC", Kind: moment},
	}
}

type historyPage struct {
	listing[models.Decision]
	Directory     manage.Directory
	Chart         chart
	ChartTitle    string
	Filters, More []control
	// Filtered is whether any filter is set, and MoreSet whether one of More is.
	Filtered, MoreSet bool
	RetryLink         string
}

func (v *visit) history() error {
	query := v.r.URL.Query()
	filter, err := readFilter(query)
	if err != nil {
		return err
	}
	list, err := v.Manage.ListDecisions(v.ctx, v.actor, v.team.ID, filter, v.paging())
	if err != nil {
		return err
	}
	set := filterQuery(query)
	p := historyPage{listing: listed(v, list), Filtered: len(set) > 0, RetryLink: v.at("/decisions/retry?" + set.Encode())}
	if p.Directory, err = v.Manage.Directory(v.ctx, v.actor, v.team.ID); err != nil {
		return err
	}
	period, label := chosenPeriod(query.Get("hours"))
	if p.Chart, err = v.outcomeChart(filter.EndpointID, period); err != nil {
		return err
	}
	p.ChartTitle = label
	if name := p.Directory.Endpoints.Name(filter.EndpointID); name != "" {
		p.ChartTitle += " on " + name
	}
	main, more := filterFields(p.Directory)
	f := form{values: query}
	p.Filters, p.More = f.controls(main), f.controls(more)
	for _, c := range p.More {
		p.MoreSet = p.MoreSet || c.Value != ""
	}
	return v.show("history", "History", p)
}
