package remote

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/manage"
	"sluice/models"
)

func teamsCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{Use: "teams", Short: "List your teams", Args: cobra.NoArgs}
	signedIn(con, cmd, func(ctx context.Context, s *session, _ []string) error {
		all, err := teams.all(ctx, s)
		if err != nil {
			return err
		}
		return list(s, all, []string{"NAME", "ORGANIZATION", "ROLE", "EVENTS", "ID"}, func(t manage.Team) []string {
			return []string{t.Name, t.OrganizationName, string(t.Role), onOff(t.Active && t.InboundEventsOn), t.ID}
		})
	}).offerJSON(cmd)
	return cmd
}

func endpointsCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{Use: "endpoints", Short: "List a team's endpoints", Args: cobra.NoArgs}
	inTeam(con, cmd, func(ctx context.Context, s *session, _ []string) error {
		all, err := endpoints.all(ctx, s)
		if err != nil {
			return err
		}
		defer s.warnIfClosed()
		return list(s, all, []string{"NAME", "STATE", "PRESET", "SCHEME", "SECRET", "URL"}, func(e manage.Endpoint) []string {
			return []string{e.Name, onOff(e.Enabled), e.Preset, string(e.Scheme), "…" + e.SecretLast4, e.URL}
		})
	}).offerJSON(cmd)
	return cmd
}

func automationsCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{Use: "automations", Short: "List a team's automations, in order of precedence", Args: cobra.NoArgs}
	inTeam(con, cmd, func(ctx context.Context, s *session, _ []string) error {
		all, err := automations.all(ctx, s)
		endpointNames, endpointsErr := endpoints.names(ctx, s)
		templateNames, templatesErr := templates.names(ctx, s)
		if err := cmp.Or(err, endpointsErr, templatesErr); err != nil {
			return err
		}
		slices.SortStableFunc(all, func(a, b models.Automation) int { return cmp.Compare(a.Position, b.Position) })
		return list(s, all, []string{"NAME", "STATE", "ENDPOINT", "EVENTS", "ACTION", "TEMPLATE", "ID"}, func(a models.Automation) []string {
			var template string
			if a.TemplateID != nil {
				template = cmp.Or(templateNames[*a.TemplateID], "(deleted)")
			}
			types := strings.Join(a.Filters.EventTypes, ",")
			return []string{a.Name, onOff(a.Enabled), endpointNames[a.Filters.EndpointID], types, string(a.Action), template, a.ID}
		})
	}).offerJSON(cmd)
	return cmd
}

// warnIfClosed names what would otherwise be found out from a sender's failed calls.
func (s *session) warnIfClosed() {
	if !s.team.InboundEventsOn {
		s.Notef("Inbound events are off for %s, so its endpoints refuse every call. An admin can switch them on.\n", s.team.Name)
	}
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
