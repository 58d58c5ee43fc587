package dashboard

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"sluice/internal/manage"
	"sluice/models"
)

// maxFormBytes leaves room for a large sample in the tester.
const maxFormBytes = 1 << 20

var (
	errNoPage    = models.Errorf(models.CodeNotFound, "there is no such page")
	errForged    = models.Errorf(models.CodeForbidden, "the form is out of date or came from another site: reload the page and try again")
	errLeadsOnly = models.Errorf(models.CodeForbidden, "this page is for the team's leads")
	errAdminOnly = models.Errorf(models.CodeForbidden, "this page is for admins")
)

// visit is one request, with who made it and the team that its path names.
type visit struct {
	*site
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context

	session string
	actor   manage.Actor
	// team is zero outside /teams/{team}.
	team manage.Team
}

func (s *site) handle(who audience, serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{site: s, w: w, r: r, ctx: r.Context()}
		err := v.admit(who)
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

func (v *visit) admit(who audience) (err error) {
	if v.origins.Check(v.r) != nil {
		return errForged
	}
	if address, err := url.QueryUnescape(v.r.URL.RequestURI()); err != nil || !models.Storable(address) {
		return errNoPage
	}
	if err := v.authenticate(); err != nil && who != anyone {
		return err
	}
	if v.posted() {
		if err := v.readForm(); err != nil {
			return err
		}
		if who != anyone && !v.Keys.CheckCSRF(v.session, v.r.PostForm.Get("csrf")) {
			return errForged
		}
	}
	if id := v.r.PathValue("team"); id != "" {
		if v.team, err = v.Manage.GetTeam(v.ctx, v.actor, id); err != nil {
			return err
		}
	}
	switch {
	case who == leads && !v.team.CanManage:
		return errLeadsOnly
	case who == admins && !v.actor.IsAdmin():
		return errAdminOnly
	}
	return nil
}

func (v *visit) readForm() error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	err := v.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return models.Errorf(models.CodeTooLarge, "a form can hold at most %d KB", maxFormBytes>>10)
	}
	if err != nil {
		return models.Errorf(models.CodeInvalidRequest, "the form could not be read")
	}
	return nil
}

func (v *visit) posted() bool { return v.r.Method == http.MethodPost }

func (v *visit) id() string { return v.r.PathValue("id") }

func (v *visit) query(name string) string { return v.r.URL.Query().Get(name) }

func (v *visit) paging() manage.Paging { return manage.Paging{Cursor: v.query("cursor")} }

// at is a path under the team's, or outside a team under the root.
func (v *visit) at(path string) string {
	if v.team.ID == "" {
		return path
	}
	return teamPath(v.team.ID) + path
}

func teamPath(id string) string { return "/teams/" + id }

// acted ends a button's request. It goes on to next, or with a refusal back to the button's page.
func (v *visit) acted(err error, next, notice string) error {
	if refused := refusal(err); refused != nil {
		return v.redirect(v.origin(), flash{Problem: refused.Message})
	}
	if err != nil {
		return err
	}
	return v.redirect(next, flash{Notice: notice})
}

// origin is the page that a form was on.
func (v *visit) origin() string { return localPath(v.r.PostForm.Get("from")) }
