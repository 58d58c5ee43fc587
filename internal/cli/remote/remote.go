// Package remote holds the commands that call a Sluice server, as a user or as a sender.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/models"
)

const defaultURL = "http://127.0.0.1:8080"

// Commands returns the commands, ready to be added to a root.
func Commands(con *console.Console) []*cobra.Command {
	return []*cobra.Command{
		loginCommand(con), logoutCommand(con),
		teamsCommand(con), endpointsCommand(con), automationsCommand(con), decisionsCommand(con),
		retryCommand(con), testCommand(con), exportCommand(con), applyCommand(con), sendCommand(con),
	}
}

// session is one command's use of the admin API.
type session struct {
	*console.Console
	url, token, teamName string
	asJSON               bool

	api  client.Client
	team manage.Team
}

// signedIn makes cmd call run with a token.
func signedIn(con *console.Console, cmd *cobra.Command, run func(context.Context, *session, []string) error) *session {
	s := &session{Console: con}
	flags := cmd.Flags()
	flags.StringVar(&s.url, "url", "", "the server, if not the one logged in to")
	console.Bind(flags, "url", "SLUICE_URL")
	console.Secret(flags, &s.token, "token", "SLUICE_TOKEN", "an API `token`, in place of the login")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := s.connect(); err != nil {
			return err
		}
		err := run(cmd.Context(), s, args)
		if models.CodeOf(err) == models.CodeUnauthenticated {
			return fmt.Errorf("%s does not accept the token, which may have expired or been revoked: run sluice login", s.api.URL)
		}
		return err
	}
	return s
}

// inTeam makes cmd call run with a token and a team.
func inTeam(con *console.Console, cmd *cobra.Command, run func(context.Context, *session, []string) error) *session {
	s := signedIn(con, cmd, func(ctx context.Context, s *session, args []string) error {
		if err := s.chooseTeam(ctx); err != nil {
			return err
		}
		return run(ctx, s, args)
	})
	cmd.Flags().StringVar(&s.teamName, "team", "", "the team's `name` or id; needless if you have one")
	console.Bind(cmd.Flags(), "team", "SLUICE_TEAM")
	complete(cmd, "team", offer(s, teams))
	return s
}

func (s *session) offerJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print JSON, one object a line")
}

// connect sends the stored token to the server that issued it, and to no other.
func (s *session) connect() error {
	var stored login
	if s.url == "" || s.token == "" {
		var err error
		if stored, err = readLogin(s.Env); err != nil {
			return err
		}
	}
	url, err := baseURL(cmp.Or(s.url, stored.URL, defaultURL))
	if err != nil {
		return err
	}
	if s.api = (client.Client{URL: url, Token: s.token}); s.token == "" && url == stored.URL {
		s.api.Token = stored.Token
	}
	if s.api.Token == "" {
		return fmt.Errorf("not logged in to %s: run sluice login, or set SLUICE_URL and SLUICE_TOKEN", url)
	}
	return nil
}

func baseURL(text string) (string, error) {
	if err := client.CheckBaseURL(text); err != nil {
		return "", fmt.Errorf("the server's URL %w", err)
	}
	return strings.TrimRight(text, "/"), nil
}

func (s *session) chooseTeam(ctx context.Context) (err error) {
	if s.teamName != "" {
		s.team, err = teams.find(ctx, s, s.teamName)
		return err
	}
	all, err := teams.all(ctx, s)
	switch {
	case err != nil:
		return err
	case len(all) == 0:
		return errors.New("you are in no team: an admin can create one in the dashboard")
	case len(all) > 1:
		return fmt.Errorf("choose a team with --team or SLUICE_TEAM: %s", teams.listed(all))
	}
	s.team = all[0]
	return nil
}

// path puts the team's path before rest.
func (s *session) path(rest string) string { return "/teams/" + s.team.ID + rest }

func get[T any](ctx context.Context, s *session, rest string) (T, error) {
	return client.Call[T](ctx, s.api, http.MethodGet, s.path(rest), nil)
}

func post[T any](ctx context.Context, s *session, rest string, body any) (T, error) {
	return client.Call[T](ctx, s.api, http.MethodPost, s.path(rest), body)
}

// list prints items as a table, or as JSON.
func list[T any](s *session, items []T, header []string, row func(T) []string) error {
	if s.asJSON {
		for _, item := range items {
			if err := s.JSON(item); err != nil {
				return err
			}
		}
		return nil
	}
	rows := [][]string{header}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return s.Table(rows)
}
