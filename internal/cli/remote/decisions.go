package remote

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/models"
)

func decisionsCommand(con *console.Console) *cobra.Command {
	var (
		flags  filterFlags
		limit  uint
		follow bool
	)
	cmd := &cobra.Command{
		Use:   "decisions [ID]",
		Short: "List what became of a team's events, or explain one decision",
		Args:  cobra.MaximumNArgs(1),
	}
	s := inTeam(con, cmd, func(ctx context.Context, s *session, args []string) error {
		if len(args) == 1 {
			if follow || !flags.empty() {
				return errors.New("give a decision's id, or filters and --follow, but not both")
			}
			d, err := get[models.Decision](ctx, s, decisionPath(args[0]))
			if err != nil {
				return err
			}
			return s.explain(d)
		}
		filter, err := flags.resolve(ctx, s)
		if err != nil {
			return err
		}
		names, err := automations.names(ctx, s)
		if err != nil {
			return err
		}
		if follow {
			return newFollower(s, filter, names).run(ctx, limit)
		}
		latest, err := s.latest(ctx, filter, limit)
		if err != nil {
			return err
		}
		return list(s, latest, decisionHeader, func(d models.Decision) []string { return decisionRow(d, names) })
	})
	s.offerJSON(cmd)
	flags.declare(cmd, s)
	cmd.Flags().UintVarP(&limit, "limit", "n", 20, "how many of the latest to show")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep showing new decisions, and each change of an outcome or a run")
	return cmd
}

func decisionPath(id string) string { return "/decisions/" + url.PathEscape(id) }

// latest returns the newest decisions, with the newest last, where a terminal leaves it in view.
func (s *session) latest(ctx context.Context, filter manage.DecisionFilter, limit uint) ([]models.Decision, error) {
	query := queryOf(filter)
	query.Set("limit", strconv.FormatUint(uint64(min(max(limit, 1), client.LargestPage)), 10))
	var latest []models.Decision
	for d, err := range client.Each[models.Decision](ctx, s.api, s.path("/decisions"), query) {
		if err != nil {
			return nil, err
		}
		if latest = append(latest, d); uint(len(latest)) >= limit {
			break
		}
	}
	latest = latest[:min(uint(len(latest)), limit)]
	slices.Reverse(latest)
	return latest, nil
}

var decisionHeader = []string{"TIME", "ID", "OUTCOME", "RUN", "AUTOMATION", "TYPE", "SUBJECT"}

func decisionRow(d models.Decision, automationNames map[string]string) []string {
	return []string{
		localTime(&d.CreatedAt), d.ID, string(d.Outcome), string(d.RunStatus),
		brief(cmp.Or(automationNames[d.AutomationID], "(deleted)")), brief(d.Facts.Type), brief(d.Facts.Subject),
	}
}

// brief keeps one long value from widening a column past 40 characters.
func brief(text string) string { return models.Excerpt(text, 39) }

func localTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

// explain prints one decision in full.
func (s *session) explain(d models.Decision) error {
	if s.asJSON {
		return s.JSON(d)
	}
	return s.details(slices.Concat([][]string{
		{"Decision", d.ID},
		{"Time", localTime(&d.CreatedAt)},
		{"Outcome", string(d.Outcome)},
		{"Reason", d.Reason},
		{"Blocked by", *cmp.Or(d.BlockedBy, new(""))},
		{"Lifts at", localTime(d.LiftsAt)},
		{"Retried at", localTime(d.RetriedAt)},
		{"Run", d.WorkflowID},
		{"Run status", string(d.RunStatus)},
		{"Temporal", d.TemporalURL},
	}, factRows(d.Facts)))
}

// details prints labelled values, without the empty ones.
func (s *session) details(rows [][]string) error {
	return s.Table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func factRows(f models.Facts) [][]string {
	return slices.Concat(
		[][]string{{"Type", f.Type}, {"Event", f.ID}, {"Subject", f.Subject}, {"Scope", f.Scope}},
		valueRows("Value ", f.Values), valueRows("Field ", f.Fields),
	)
}

func valueRows(label string, values map[string]models.Value) (rows [][]string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value, _ := values[key].MarshalJSON() // It was just decoded.
		rows = append(rows, []string{label + key, string(value)})
	}
	return rows
}
