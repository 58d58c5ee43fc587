package main

import (
	"cmp"
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"
)

const (
	// extendSignal is the signalName of an automation whose action is signal.
	extendSignal   = "extend"
	drainFor       = time.Minute
	centsPerMinute = 2
)

// Input is the part of a run's argument that this workflow reads.
type Input struct {
	// Service is one of the template's inputs. A mapped input is a sender's text: check it before you act on it.
	Service  string `json:"service"`
	TicketID string `json:"ticketId"`
	Event    struct {
		Type    string `json:"type"`
		Subject string `json:"subject"`
	} `json:"event"`
}

// Extension is a signal's argument: the automation's mapped fields.
type Extension struct {
	Minutes int `json:"minutes"`
}

// Result replaces the template's costPerRunCents with what the run did cost.
type Result struct {
	CostCents int64 `json:"costCents"`
}

// Remediate takes a service out of rotation for a minute, or for longer when signals ask.
func Remediate(ctx workflow.Context, in Input) (result Result, err error) {
	// Waiting for a cancelled activity keeps Restore from overtaking Drain.
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute, WaitForCancellation: true})
	defer func() {
		// A cancel event, whileRunning: replace and a lead all cancel ctx, so the clean-up needs its own.
		cleanup, _ := workflow.NewDisconnectedContext(ctx)
		err = cmp.Or(err, workflow.ExecuteActivity(cleanup, Restore, in).Get(cleanup, nil))
	}()
	if err := workflow.ExecuteActivity(ctx, Drain, in).Get(ctx, nil); err != nil {
		return Result{}, err
	}

	var drained time.Duration
	for remaining := drainFor; remaining > 0; remaining = extensions(ctx) {
		if err := workflow.Sleep(ctx, remaining); err != nil {
			return Result{}, err
		}
		drained += remaining
	}
	return Result{CostCents: int64(drained.Minutes()) * centsPerMinute}, nil
}

// extensions adds up the time that signals have asked for since it was last called.
func extensions(ctx workflow.Context) (total time.Duration) {
	for {
		var extension Extension
		if !workflow.GetSignalChannel(ctx, extendSignal).ReceiveAsync(&extension) {
			return total
		}
		total += time.Duration(min(max(extension.Minutes, 0), 60)) * time.Minute
	}
}

// Drain is where you would call your load balancer.
func Drain(ctx context.Context, in Input) error {
	activity.GetLogger(ctx).Info("draining", "service", in.Service, "because", in.Event.Type, "ticket", in.TicketID)
	return nil
}

// Restore undoes Drain.
func Restore(ctx context.Context, in Input) error {
	activity.GetLogger(ctx).Info("restoring", "service", in.Service, "ticket", in.TicketID)
	return nil
}
