package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/models"
)

// login is what sluice login keeps.
type login struct {
	URL     string `json:"url"`
	Token   string `json:"token"`
	TokenID string `json:"tokenId"`
}

// loginPath is empty for a user with no home.
func loginPath(env console.Env) string {
	switch {
	case env["XDG_CONFIG_HOME"] != "":
		return filepath.Join(env["XDG_CONFIG_HOME"], "sluice", "login.json")
	case env["HOME"] != "":
		return filepath.Join(env["HOME"], ".config", "sluice", "login.json")
	}
	return ""
}

// readLogin returns a zero login when there is none.
func readLogin(env console.Env) (login, error) {
	var stored login
	data, err := os.ReadFile(loginPath(env))
	if errors.Is(err, fs.ErrNotExist) {
		return stored, nil
	}
	if err == nil && json.Unmarshal(data, &stored) != nil {
		err = fmt.Errorf("%s is damaged: run sluice login", loginPath(env))
	}
	return stored, err
}

func (l login) write(path string) error {
	data, err := json.Marshal(l) //nolint:gosec // Keeping the token is the point.
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return console.WritePrivate(path, append(data, '\n'))
}

// revoke takes a token that the server no longer accepts as revoked.
func (l login) revoke(ctx context.Context) error {
	_, err := client.Call[struct{}](ctx, client.Client{URL: l.URL, Token: l.Token}, http.MethodDelete, "/me/tokens/"+l.TokenID, nil)
	if err == nil || models.CodeOf(err) == models.CodeUnauthenticated {
		return nil
	}
	return fmt.Errorf("the token for %s could not be revoked, so revoke it in the dashboard: %w", l.URL, err)
}

func loginCommand(con *console.Console) *cobra.Command {
	var url, email string
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Sign in, and keep an API token for the other commands",
		Long: `Sign in, and keep an API token for the other commands. The password is asked for, or read
from standard input. Scripts can set SLUICE_URL and SLUICE_TOKEN and not log in.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return logIn(cmd.Context(), con, cmp.Or(optional(args, 0), url), email)
		},
	}
	cmd.Flags().StringVar(&email, "email", "", "your `email`, else asked for")
	cmd.Flags().StringVar(&url, "url", "", "the server, if not the last one or "+defaultURL)
	console.Bind(cmd.Flags(), "url", "SLUICE_URL")
	return cmd
}

func logIn(ctx context.Context, con *console.Console, url, email string) error {
	path := loginPath(con.Env)
	if path == "" {
		return errors.New("there is nowhere to keep the token: set HOME or XDG_CONFIG_HOME")
	}
	previous, _ := readLogin(con.Env) // A damaged one is about to be replaced.
	url, err := baseURL(cmp.Or(url, previous.URL, defaultURL))
	if err != nil {
		return err
	}
	api, err := askAndSignIn(ctx, con, url, email)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // It only helps the user to tell their tokens apart.
	token, err := client.Call[manage.NewToken](ctx, api, http.MethodPost, "/me/tokens", manage.TokenInput{Name: "sluice login on " + host})
	if err != nil {
		return err
	}
	if err := (login{url, token.Token, token.ID}).write(path); err != nil {
		return err
	}
	con.Printf("Logged in to %s until %s. The token is in %s.\n", url, token.ExpiresAt.Format(time.DateOnly), path)
	if previous.Token != "" {
		if err := previous.revoke(ctx); err != nil {
			con.Notef("The earlier login is replaced, but %s\n", err.Error())
		}
	}
	return nil
}

func askAndSignIn(ctx context.Context, con *console.Console, url, email string) (api client.Client, err error) {
	if email == "" {
		if email, err = con.Ask(ctx, "Email"); err != nil || email == "" {
			return api, cmp.Or(ctx.Err(), errors.New("give your email with --email"))
		}
	}
	password, err := con.Password(ctx, "Password at "+url)
	if err != nil {
		return api, err
	}
	return client.Login(ctx, url, email, password)
}

func logoutCommand(con *console.Console) *cobra.Command {
	return &cobra.Command{
		Use: "logout", Short: "Revoke and forget the token that login kept", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stored, err := readLogin(con.Env)
			if err != nil {
				return err
			}
			if stored.Token == "" {
				con.Printf("Not logged in.\n")
				return nil
			}
			if err := errors.Join(stored.revoke(cmd.Context()), os.Remove(loginPath(con.Env))); err != nil {
				return err
			}
			con.Printf("Logged out of %s.\n", stored.URL)
			return nil
		},
	}
}
