package demo

import (
	"context"
	"fmt"
	"net/http"

	"sluice/models"
)

const (
	started   = string(models.Started)
	queued    = string(models.Queued)
	completed = string(models.StatusCompleted)
)

func diskAlert(id, host, severity, want string) call {
	body := fmt.Sprintf(`{"type":"alert.fired","id":%q,"subject":"disk-full/%s","host":%q,"severity":%q}`, id, host, host, severity)
	return call{endpoint: "Monitoring", body: body, want: want}
}

func forged(c call) call {
	c.forged, c.want = true, string(models.CodeSignatureInvalid)
	return c
}

func (d *Demo) oneAlert(ctx context.Context) (err error) {
	d.Printf("The team Platform frees disk space when its monitoring posts a critical alert to\n%s\n\n", d.senders["Monitoring"].URL)
	for i, step := range []struct {
		story string
		call  call
	}{
		{"A signed alert starts a run.", diskAlert("a-1", "db-1", "critical", started)},
		{"The sender delivers it again.", diskAlert("a-1", "db-1", "critical", duplicate)},
		{"Someone without the secret forges one.", forged(diskAlert("a-2", "db-2", "critical", ""))},
		{"A new alert comes about the same disk.", diskAlert("a-3", "db-1", "critical", string(models.SuppressedSameSubject))},
	} {
		result, err := d.send(ctx, step.call)
		if err != nil {
			return err
		}
		d.Printf("%d. %s\n   %d %s\n", i+1, step.story, result.status, result.body)
	}
	if d.firstRun, err = d.await(ctx, "a-1", completed); err != nil {
		return err
	}
	d.Printf("\nFour calls, one run: %s is %s.\n", d.firstRun.WorkflowID, d.firstRun.RunStatus)
	return nil
}

func (d *Demo) fillHistory(ctx context.Context) error {
	d.Printf("\nMore for the history:\n")
	return inOrder(ctx, d.disks, d.incidents, d.deploys, d.refunds)
}

func (d *Demo) disks(ctx context.Context) error {
	_, err := d.sendAll(ctx,
		diskAlert("a-4", "web-3", "critical", started),
		diskAlert("a-5", retiredHost, "critical", started),
		diskAlert("a-6", "web-4", "warning", ignored),
		call{endpoint: "Monitoring", body: `{"type":"heartbeat"}`, want: ignored},
		call{endpoint: "Monitoring", body: `<alert/>`, want: string(models.CodeInvalidEvent)},
	)
	if err == nil {
		_, err = d.await(ctx, "a-5", string(models.StatusFailed))
	}
	return d.tell(err, "Disks", "one more was cleaned, one run failed, a warning was ignored and a bad body refused")
}

// alertGroup is one alert as Alertmanager posts it.
func alertGroup(status, fingerprint, summary string) string {
	return fmt.Sprintf(`{"alerts":[{"status":%q,"fingerprint":%q,"startsAt":"2027-01-15T08:00:00Z","annotations":{"summary":%q}}]}`,
		status, fingerprint, summary)
}

func (d *Demo) incidents(ctx context.Context) error {
	const latency, errorRate = "Checkout latency is over 2 s", "Search returns 5% errors"
	ids, err := d.sendAll(ctx,
		call{endpoint: "Alertmanager", body: alertGroup("firing", "checkout-latency", latency), want: started},
		call{endpoint: "Alertmanager", body: alertGroup("firing", "search-errors", errorRate), want: started},
		call{endpoint: "Alertmanager", body: alertGroup("firing", "search-errors", errorRate), want: duplicate},
		call{endpoint: "Alertmanager", body: alertGroup("resolved", "checkout-latency", latency), want: string(models.RunCancelled)},
	)
	if err == nil {
		_, err = d.await(ctx, ids[0], string(models.StatusCancelled))
	}
	return d.tell(err, "Alerts", "two fired; one resolved, which cancelled its run before anyone was paged")
}

func push(branch, commit, message, want string) call {
	body := fmt.Sprintf(`{"ref":"refs/heads/%s","after":%q,"repository":{"full_name":"example/billing"},"head_commit":{"message":%q}}`,
		branch, commit, message)
	return call{endpoint: "GitHub", body: body, header: http.Header{"X-Github-Event": {"push"}}, want: want}
}

func (d *Demo) deploys(ctx context.Context) error {
	ids, err := d.sendAll(ctx,
		push("main", "9f2c4e7", "Round totals once", started),
		push("main", "1b3d5f6", "Show tax on invoices", queued),
		push("main", "a4b5c6d", "Fix the tax label", queued),
		push("new-checkout", "e8f9012", "Try one-page checkout", ignored),
		forged(push("main", "0000bad", "Not from GitHub", "")),
	)
	d.ops.finishDeploys()
	if err == nil {
		_, err = d.await(ctx, ids[1], string(models.SuppressedSuperseded))
	}
	if err == nil {
		_, err = d.await(ctx, ids[2], completed)
	}
	return d.tell(err, "Deploys", "two pushes came during a deploy; the later one superseded the other and ran next")
}

func refund(ticket, customer, order string, amount int, want string) call {
	body := fmt.Sprintf(`{"type":"refund.requested","id":%q,"customer":%q,"order":%q,"amount":%d}`, ticket, customer, order, amount)
	return call{endpoint: "Helpdesk", body: body, want: want}
}

func (d *Demo) refunds(ctx context.Context) error {
	_, err := d.sendAll(ctx,
		refund("ticket-2041", "customer-17", "A-5512", 129, started),
		refund("ticket-2042", "customer-17", "A-5513", 54, string(models.SuppressedCooldown)),
	)
	if err == nil {
		_, err = d.await(ctx, "ticket-2041", string(models.StatusAwaitingApproval))
	}
	return d.tell(err, "Refunds", "one awaits your approval; the same customer's next met the cooldown")
}

// tell says what a scene did, unless it failed.
func (d *Demo) tell(err error, scene, summary string) error {
	if err == nil {
		d.Printf("  %-8s %s.\n", scene, summary)
	}
	return err
}
