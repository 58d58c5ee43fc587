package remote

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/manage"
	"sluice/internal/manifest"
)

func exportCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print a team's configuration as YAML",
		Long:  "Print a team's endpoints, templates and automations as YAML for sluice apply.\nA secret appears as the name of a variable, never as its value.",
		Args:  cobra.NoArgs,
	}
	inTeam(con, cmd, func(ctx context.Context, s *session, _ []string) error {
		exported, err := get[manage.Manifest](ctx, s, "/export")
		if err != nil {
			return err
		}
		text, err := manifest.Write(exported)
		if err == nil {
			_, err = s.Out.Write(text)
		}
		return err
	})
	return cmd
}

func applyCommand(con *console.Console) *cobra.Command {
	var (
		paths []string
		in    manage.ApplyInput
	)
	cmd := &cobra.Command{
		Use:   "apply -f FILE",
		Short: "Make a team's configuration what a YAML file says",
		Long: `Make a team's endpoints, templates and automations what a YAML file says: all of it, or nothing.
Entries go by name, automations in order of precedence. sluice export writes such a file.`,
		Example: "  sluice apply -f examples/push-to-deploy.yaml --dry-run",
		Args:    cobra.NoArgs,
	}
	inTeam(con, cmd, func(ctx context.Context, s *session, _ []string) error {
		// Left to the flag, the last file would win, and --prune would delete what the others hold.
		if len(paths) != 1 {
			return errors.New("give one file with -f, or -f - for standard input")
		}
		file, err := s.readManifest(ctx, paths[0])
		if err != nil {
			return err
		}
		if len(file.Unset) > 0 {
			s.Notef("Not set: %s. A stored secret stays, and a new endpoint gets a generated one.\n", strings.Join(file.Unset, ", "))
		}
		in.Manifest = file.Manifest
		applied, err := post[manage.Applied](ctx, s, "/apply", in)
		if err != nil {
			return file.Explain(err)
		}
		defer s.warnIfClosed()
		return s.reportApplied(applied)
	}).offerJSON(cmd)
	cmd.Flags().StringArrayVarP(&paths, "file", "f", nil, "the YAML `file`, or - for standard input")
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "check the file and show the plan, and change nothing")
	cmd.Flags().BoolVar(&in.Prune, "prune", false, "delete the team's endpoints, templates and automations that the file lacks")
	return cmd
}

func (s *session) readManifest(ctx context.Context, path string) (*manifest.File, error) {
	data, err := s.Read(ctx, path, manifest.MaxBytes)
	if err == nil {
		data, err = console.Text(data)
	}
	if err != nil {
		return nil, err
	}
	name := path
	if path == "-" {
		name = "standard input"
	}
	return manifest.Read(name, data, manifest.Secrets{Env: s.Env, File: func(secretPath string) (string, error) {
		if !filepath.IsAbs(secretPath) {
			secretPath = filepath.Join(filepath.Dir(path), secretPath)
		}
		return console.ReadSecret(secretPath)
	}})
}

func (s *session) reportApplied(applied manage.Applied) error {
	if s.asJSON {
		return s.JSON(applied)
	}
	counts := map[string]int{}
	for _, edit := range applied.Edits {
		counts[edit.Action]++
		var fields string
		if len(edit.Fields) > 0 {
			fields = " (" + strings.Join(edit.Fields, ", ") + ")"
		}
		s.Printf("%s %-10s  %s%s\n", edit.Action, edit.Kind, edit.Name, fields)
		if edit.URL != "" {
			s.Printf("       URL         %s\n", edit.URL)
		}
		if edit.Secret != "" {
			s.Printf("       secret      %s (shown only this once)\n", edit.Secret)
		}
	}
	summary := "%d created, %d updated, %d deleted, %d unchanged.\n"
	if applied.DryRun {
		summary = "Dry run: %d to create, %d to update, %d to delete, %d unchanged.\n"
	}
	s.Printf(summary, counts[manage.EditCreate], counts[manage.EditUpdate], counts[manage.EditDelete], applied.Unchanged)
	return nil
}
