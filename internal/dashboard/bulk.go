package dashboard

import (
	"net/url"
	"strconv"
	"time"

	"sluice/internal/manage"
	"sluice/models"
)

// bulkBatch keeps each step of the progress bar short.
const bulkBatch = 100

type bulkPage struct {
	manage.BulkProgress
	// Filters say in words what is selected.
	Filters []option
	// Action is where the next batch is asked for, and Back the history under the same filters.
	Action, Back string
	// Done and Total count over all batches so far, as Retried and SkippedBecause do.
	Done, Total int64
	Problem     string
}

// retryInBulk previews on GET. Each POST then takes one batch, and the page carries the totals to the next.
func (v *visit) retryInBulk() error {
	query := filterQuery(v.r.URL.Query())
	filter, err := readFilter(query)
	if err != nil {
		return err
	}
	p := bulkPage{Back: v.at("/decisions?" + query.Encode())}
	if p.Filters, err = v.describeFilters(query); err != nil {
		return err
	}
	// What arrives after the preview was not in it, and so is not taken.
	asOf, err := time.Parse(time.RFC3339Nano, v.query("asOf"))
	if err != nil {
		asOf = models.Now()
	}
	if filter.Until.IsZero() || filter.Until.After(asOf) {
		filter.Until = asOf
	}
	query.Set("asOf", asOf.Format(time.RFC3339Nano))
	p.Action = v.at("/decisions/retry?" + query.Encode())

	request := manage.BulkRetry{DecisionFilter: filter, DryRun: !v.posted(), Limit: bulkBatch, Cursor: v.r.PostForm.Get("cursor")}
	p.BulkProgress, err = v.Manage.RetryDecisions(v.ctx, v.actor, v.team.ID, []byte(encode(request)))
	refused := refusal(err)
	if err != nil && (refused == nil || !v.posted()) {
		return err
	}
	if refused != nil {
		p.Problem = refused.Message
	}
	p.addEarlier(v.r.PostForm)
	return v.render(v.statusFor(refused), "bulk", "Decide again", p)
}

// addEarlier adds the totals of the batches before this one. They are only shown, never acted on.
func (p *bulkPage) addEarlier(form url.Values) {
	retried, _ := strconv.ParseInt(form.Get("retried"), 10, 64)
	p.Retried += retried
	if p.SkippedBecause == nil {
		p.SkippedBecause = map[string]int64{}
	}
	for i, reason := range form["reason"][:min(len(form["reason"]), len(form["skipped"]))] {
		skipped, _ := strconv.ParseInt(form["skipped"][i], 10, 64)
		p.Skipped += skipped
		p.SkippedBecause[reason] += skipped
	}
	p.Done = p.Retried + p.Skipped
	p.Total = p.Done + p.Remaining
}

func (v *visit) describeFilters(query url.Values) (described []option, err error) {
	directory, err := v.Manage.Directory(v.ctx, v.actor, v.team.ID)
	main, more := filterFields(directory)
	for _, f := range append(main, more...) {
		if value := query.Get(f.Name); value != "" {
			described = append(described, option{labelOf(f.Options, value), f.Label})
		}
	}
	return described, err
}
