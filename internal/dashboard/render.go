package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"sluice/internal/manage"
)

//go:embed templates static
var files embed.FS

// pages holds each file of templates/pages with the layout and the shared parts. They are compiled
// in, so a mistake in one fails every test of this package.
var pages = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(funcs).ParseFS(files, "templates/*.html"))
	names, _ := fs.Glob(files, "templates/pages/*.html")
	parsed := map[string]*template.Template{}
	for _, name := range names {
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return parsed
})

// assetVersion changes with the static files, so that browsers can keep them for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "static/*")
	for _, name := range names {
		data, _ := files.ReadFile(name)
		sum.Write(data)
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
}

// view is what every template is given.
type view struct {
	Title, Version string
	Actor          manage.Actor
	Team           manage.Team
	// Teams are the first few that the actor can switch to.
	Teams []manage.Team
	// Admins are whom to ask while the team is switched off or inactive.
	Admins     []string
	TemporalUp bool
	Nav        []navGroup
	Flash      flash
	// Base is the team's path, and Here the page's own with its query.
	Base, Here string
	CSRF       string
	// Page is the page's own data.
	Page any
}

func (v *visit) show(name, title string, page any) error {
	return v.render(http.StatusOK, name, title, page)
}

// render writes nothing unless the whole page can be written.
func (v *visit) render(status int, name, title string, page any) error {
	const switchableTeams = 12
	data := view{Title: title, Version: v.Version, Actor: v.actor, Team: v.team, Base: v.at(""), Here: v.r.URL.RequestURI(), Page: page}
	if v.actor.ID != "" {
		teams, err := v.Manage.ListTeams(v.ctx, v.actor, manage.Paging{Limit: switchableTeams})
		if err != nil {
			return err
		}
		data.Teams, data.Nav, data.Flash, data.CSRF = teams.Items, v.nav(teams.Items), v.takeFlash(), v.Keys.CSRF(v.session)
	}
	data.TemporalUp = v.Manage.TemporalUp()
	if v.team.ID != "" && (!v.team.Active || !v.team.InboundEventsOn) {
		var err error
		if data.Admins, err = v.Manage.Admins(v.ctx, v.actor, v.team.ID); err != nil {
			return err
		}
	}
	var html bytes.Buffer
	if err := pages()[name].ExecuteTemplate(&html, "layout", data); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	// A browser that has gone away needs no error page.
	_, _ = html.WriteTo(v.w)
	return nil
}

// button is a form with one control.
type button struct {
	CSRF, From            string
	Action, Label, Class  string
	Question, Name, Value string
	On                    bool
}

// Button posts to action.
func (v view) Button(action, label, class string) button {
	return button{CSRF: v.CSRF, From: v.Here, Action: action, Label: label, Class: class}
}

// Switch is a button that turns something on or off. Without an action it only shows the state.
func (v view) Switch(action, label string, on bool) button {
	if !v.Team.CanManage {
		action = ""
	}
	return button{CSRF: v.CSRF, From: v.Here, Action: action, Label: label, On: on}
}

// Confirm has the button ask first.
func (b button) Confirm(question string) button {
	b.Question = question
	return b
}

// With has the button send a value.
func (b button) With(name, value string) button {
	b.Name, b.Value = name, value
	return b
}

// pager links the pages of a list.
type pager struct{ First, Next string }

func (v *visit) pager(nextCursor *string) pager {
	var p pager
	query := v.r.URL.Query()
	if query.Has("cursor") {
		query.Del("cursor")
		p.First = v.r.URL.Path + "?" + query.Encode()
	}
	if nextCursor != nil {
		query.Set("cursor", *nextCursor)
		p.Next = v.r.URL.Path + "?" + query.Encode()
	}
	return p
}

// listing is one page of a list.
type listing[T any] struct {
	Items []T
	Pager pager
}

func listed[T any](v *visit, list manage.List[T]) listing[T] {
	return listing[T]{list.Items, v.pager(list.NextCursor)}
}

// everything reads a list to its end, for a form that must offer all of it.
func everything[T any](read func(manage.Paging) (manage.List[T], error)) (items []T, err error) {
	for paging := (manage.Paging{Limit: 500}); ; {
		list, err := read(paging)
		if items = append(items, list.Items...); err != nil || list.NextCursor == nil {
			return items, err
		}
		paging.Cursor = *list.NextCursor
	}
}
