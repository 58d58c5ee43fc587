// Package demo shows a running Sluice at work. It acts as any user and sender would, over HTTP,
// and fails when an answer is not the one that Sluice promises.
package demo

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"time"

	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/internal/manifest"
	"sluice/models"
	"sluice/signature"
)

// patience bounds the whole demo, generously: it takes seconds.
const patience = 3 * time.Minute

//go:embed demo.yaml
var configuration []byte

// Config is the server to show, which must be empty, and its admin.
type Config struct {
	URL, Email, Password string
	// Printf gets the narration.
	Printf func(format string, args ...any)
}

// Demo is a team with its senders, and the service that its runs call.
type Demo struct {
	Config
	ops     *ops
	admin   client.Client
	team    string
	senders map[string]client.Sender
	// firstRun is the run that the closing words link to.
	firstRun models.Decision
}

// New starts the service that the demo's runs call. Close stops it.
func New(ctx context.Context, cfg Config) (*Demo, error) {
	ops, err := startOps(ctx)
	return &Demo{Config: cfg, ops: ops, senders: map[string]client.Sender{}}, err
}

// Close stops the service that the runs call.
func (d *Demo) Close() error { return d.ops.server.Close() }

// Play sets the team up, tells the story of one alert, and fills the history.
func (d *Demo) Play(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return inOrder(ctx, d.createTeam, d.configure, d.oneAlert, d.fillHistory)
}

func inOrder(ctx context.Context, scenes ...func(context.Context) error) error {
	for _, scene := range scenes {
		if err := scene(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *Demo) createTeam(ctx context.Context) (err error) {
	if d.admin, err = client.Login(ctx, d.URL, d.Email, d.Password); err != nil {
		return fmt.Errorf("log in: %w", err)
	}
	org, err := client.Call[models.Organization](ctx, d.admin, http.MethodPost, "/organizations",
		models.OrganizationSpec{Name: "Example Inc.", MonthlyBudgetCents: new(int64(50_00))})
	if err != nil {
		return fmt.Errorf("create the organization: %w", err)
	}
	team, err := client.Call[models.Team](ctx, d.admin, http.MethodPost, "/teams",
		models.TeamSpec{Name: "Platform", OrganizationID: org.ID, Active: true, EgressAllow: []string{"127.0.0.1/32"}})
	if err != nil {
		return fmt.Errorf("create the team: %w", err)
	}
	d.team = "/teams/" + team.ID
	_, err = client.Call[manage.Setting](ctx, d.admin, http.MethodPut, d.team+"/settings/"+models.InboundSetting,
		manage.SettingInput{Value: new(true)})
	return err
}

func (d *Demo) configure(ctx context.Context) error {
	file, err := manifest.Read("demo.yaml", configuration, manifest.Secrets{Env: map[string]string{"OPS_URL": d.ops.url}})
	if err != nil {
		return err
	}
	applied, err := client.Call[manage.Applied](ctx, d.admin, http.MethodPost, d.team+"/apply", file.Manifest)
	if err != nil {
		return file.Explain(err)
	}
	secrets := map[string]string{}
	for _, edit := range applied.Edits {
		secrets[edit.URL] = edit.Secret
	}
	endpoints, err := client.All[manage.Endpoint](ctx, d.admin, d.team+"/event-endpoints", nil)
	for _, e := range endpoints {
		signer, err := signature.New(e.Config)
		if err != nil {
			return err
		}
		d.senders[e.Name] = client.Sender{URL: e.URL, Secret: secrets[e.URL], Signer: signer}
	}
	return err
}

// Invite says how to look around and how to send an event of one's own.
func (d *Demo) Invite() {
	alerts := d.senders["Alertmanager"]
	d.Printf(`
Sluice stays up until you press Ctrl-C, and then deletes its data.

  Dashboard   %s
  Email       %s
  Password    %s
  First run   %s

Send an alert of your own. Send it again for a duplicate, then with "resolved" for "firing" to cancel its run:

  curl %s -H 'Authorization: Bearer %s' --data '%s'

`, d.URL, d.Email, d.Password, d.firstRun.TemporalURL, alerts.URL, alerts.Secret, alertGroup("firing", "my-alert", "Sent by hand"))
}
