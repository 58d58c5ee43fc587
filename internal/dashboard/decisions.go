package dashboard

import (
	"sluice/internal/manage"
	"sluice/models"
)

type decisionPage struct {
	manage.Explanation
	Directory manage.Directory
	// Asking is the approval that the run waits for, if any.
	Asking *models.Approval
}

func (v *visit) decision() (err error) {
	var p decisionPage
	if p.Explanation, err = v.Manage.ExplainDecision(v.ctx, v.actor, v.team.ID, v.id()); err != nil {
		return err
	}
	if p.Directory, err = v.Manage.Directory(v.ctx, v.actor, v.team.ID); err != nil {
		return err
	}
	for _, approval := range p.Approvals {
		if approval.Verdict == "" && p.InFlight() {
			p.Asking = &approval
		}
	}
	return v.show("decision", excerpt(p.Facts.Type), p)
}

// actedOn ends an order about a decision, on the page of the decision that came of it.
func (v *visit) actedOn(d models.Decision, err error, notice string) error {
	return v.acted(err, models.DecisionPath(v.team.ID, d.ID), notice)
}

func (v *visit) retry() error {
	d, err := v.Manage.RetryDecision(v.ctx, v.actor, v.team.ID, v.id())
	return v.actedOn(d, err, "Decided again. This is the new decision.")
}

func (v *visit) cancelRun() error {
	d, err := v.Manage.CancelRun(v.ctx, v.actor, v.team.ID, v.id())
	return v.actedOn(d, err, "Cancellation ordered.")
}

func (v *visit) approveRun() error {
	d, err := v.Manage.ApproveRun(v.ctx, v.actor, v.team.ID, v.id())
	return v.actedOn(d, err, "Approved.")
}

func (v *visit) rejectRun() error {
	d, err := v.Manage.RejectRun(v.ctx, v.actor, v.team.ID, v.id())
	return v.actedOn(d, err, "Rejected.")
}

func (v *visit) rerun() error {
	old, err := v.Manage.GetDecision(v.ctx, v.actor, v.team.ID, v.id())
	if err != nil {
		return err
	}
	return v.edit(editor{
		Title: "Rerun " + topic(old.Facts), Submit: "Rerun", Back: models.DecisionPath(v.team.ID, old.ID),
		Intro: "This starts another run for the event, from its recorded facts and the template as it is now.",
		Sections: []section{{Fields: []field{{
			Name: "inputs", Label: "Corrected inputs", Kind: code, Placeholder: "{\n  \"service\": \"billing\"\n}",
			Help: "Optional. A JSON object that is laid over the run's inputs.",
		}}}},
		save: func(doc document) error {
			d, err := v.Manage.Rerun(v.ctx, v.actor, v.team.ID, old.ID, doc.patch())
			return v.saved(err, models.DecisionPath(v.team.ID, d.ID), "Rerun ordered. This is the new decision.")
		},
	})
}
