package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice/internal/manage"
	"sluice/models"
)

// series is one colour of a chart.
type series struct {
	Label string
	Tone  tone
	Total int64
}

// The series of each chart, from the bottom of a bar up.
var (
	outcomeSeries = []series{{"Started", good, 0}, {"Signalled or cancelled", info, 0}, {"Suppressed", warn, 0}, {"Failed to start", bad, 0}}
	answerSeries  = []series{
		{"Started", good, 0}, {"Accepted", info, 0}, {"Suppressed", warn, 0}, {"Ignored or duplicate", neutral, 0}, {"Refused or failed", bad, 0},
	}
)

// chart is stacked bars over time. Lengths are percentages of the plot, so it fits any width.
type chart struct {
	Series []series
	Bars   []bar
	// Top is the count at the top of the plot, and Middle half of it.
	Top, Middle int64
	Total       int64
	Ticks       []string
}

type bar struct {
	X, Width    float64
	Title, Link string
	Blocks      []block
}

type block struct {
	Y, Height float64
	Tone      tone
}

// tick is a count in one hour.
type tick struct {
	hour  time.Time
	tone  tone
	count int64
}

// newChart draws the ticks of a period. With link, each bar leads to its own part of that period.
func newChart(period manage.Period, legend []series, ticks []tick, link func(since, until time.Time) string) chart {
	step, layout := barSpan(period.Until.Sub(period.Since))
	start := period.Since.UTC().Truncate(step)
	counts := make([]map[tone]int64, (period.Until.Sub(start)-1)/step+1)
	sums := make([]int64, len(counts))
	for i := range counts {
		counts[i] = map[tone]int64{}
	}
	for _, t := range ticks {
		if i := int(t.hour.Sub(start) / step); i >= 0 && i < len(counts) {
			counts[i][t.tone] += t.count
			sums[i] += t.count
		}
	}

	c := chart{Series: slices.Clone(legend), Top: roundUp(slices.Max(sums))}
	c.Middle = c.Top / 2
	slot := 100 / float64(len(counts))
	for i, byTone := range counts {
		from := start.Add(time.Duration(i) * step)
		b := bar{X: (float64(i) + 0.14) * slot, Width: 0.72 * slot}
		title, y := []string{from.Format("2 Jan, 15:04 UTC")}, 100.0
		for j, s := range c.Series {
			if n := byTone[s.Tone]; n > 0 {
				height := 100 * float64(n) / float64(c.Top)
				y -= height
				b.Blocks, title = append(b.Blocks, block{y, height, s.Tone}), append(title, fmt.Sprintf("%s: %s", s.Label, grouped(n)))
				c.Series[j].Total += n
			}
		}
		if b.Title = strings.Join(title, "\n"); link != nil {
			b.Link = link(from, from.Add(step))
		}
		if c.Total += sums[i]; sums[i] > 0 {
			c.Bars = append(c.Bars, b)
		}
	}
	const intervals = 4
	for i := range intervals + 1 {
		c.Ticks = append(c.Ticks, start.Add(step*time.Duration(len(counts)*i)/intervals).Format(layout))
	}
	c.Ticks[intervals] += " UTC"
	return c
}

// barSpan returns how long one bar is, and how to label the axis.
func barSpan(period time.Duration) (time.Duration, string) {
	const day = 24 * time.Hour
	switch {
	case period <= 2*day:
		return time.Hour, "15:04"
	case period <= 10*day:
		return 6 * time.Hour, "2 Jan"
	default:
		return day, "2 Jan"
	}
}

// roundUp returns a round, even number that is at least n.
func roundUp(n int64) int64 {
	unit := int64(2)
	for n > 10*unit {
		unit *= 5
		if n > 10*unit {
			unit *= 2
		}
	}
	return max(1, (n+unit-1)/unit) * unit
}

// lastHours is the period that ends with the current hour.
func lastHours(n int) manage.Period {
	end := time.Now().UTC().Truncate(time.Hour).Add(time.Hour)
	return manage.Period{Since: end.Add(-time.Duration(n) * time.Hour), Until: end}
}

var periodOptions = []option{{"24", "Last 24 hours"}, {"168", "Last 7 days"}, {"720", "Last 30 days"}}

// chosenPeriod reads one of periodOptions. Anything else is the first.
func chosenPeriod(value string) (period manage.Period, label string) {
	chosen := periodOptions[max(0, slices.IndexFunc(periodOptions, func(o option) bool { return o.Value == value }))]
	hours, _ := strconv.Atoi(chosen.Value)
	return lastHours(hours), chosen.Label
}

// outcomeChart draws from the hourly counts, so its cost does not grow with the ledger.
func (v *visit) outcomeChart(endpointID string, period manage.Period) (chart, error) {
	counts, err := v.Manage.OutcomeCounts(v.ctx, v.actor, v.team.ID, endpointID, period)
	if err != nil {
		return chart{}, err
	}
	ticks := make([]tick, len(counts))
	for i, c := range counts {
		ticks[i] = tick{c.Hour, outcomeWords(c.Outcome).Tone, c.Count}
	}
	return newChart(period, outcomeSeries, ticks, func(since, until time.Time) string {
		query := url.Values{"endpointId": {endpointID}, "since": {since.Format(minuteLayout)}, "until": {until.Format(minuteLayout)}}
		return v.at("/decisions?" + query.Encode())
	}), nil
}

// activity is what became of an endpoint's calls in a period.
type activity struct {
	Chart                     chart
	Answers, Refused, Ignored []models.ActivityCount
}

func summarise(period manage.Period, counts []models.ActivityCount) activity {
	const longestTable = 50
	var ticks []tick
	sums := map[models.ActivityCount]int64{}
	for _, c := range counts {
		if c.Kind == models.ActivityAnswer {
			ticks = append(ticks, tick{c.Hour, causeWords(c).Tone, c.Count})
		}
		sums[models.ActivityCount{Kind: c.Kind, Label: c.Label, Detail: c.Detail}] += c.Count
	}
	table := func(kind models.ActivityKind) (rows []models.ActivityCount) {
		for row, sum := range sums {
			if row.Count = sum; row.Kind == kind {
				rows = append(rows, row)
			}
		}
		slices.SortFunc(rows, func(a, b models.ActivityCount) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Detail, b.Detail))
		})
		return rows[:min(len(rows), longestTable)]
	}
	return activity{
		newChart(period, answerSeries, ticks, nil), table(models.ActivityAnswer), table(models.ActivityRefusal), table(models.ActivityIgnored),
	}
}
