package dashboard

import (
	"cmp"
	"net/url"
	"slices"

	"sluice/models"
)

// section is a group of fields under one heading.
type section struct {
	Title, Help string
	Fields      []field
	// Folded sections open when they hold a problem.
	Folded bool
	// Controls are the fields as they are drawn.
	Controls []control
}

// editor is a page with one form: it shows the current value, and saves or says why it cannot.
type editor struct {
	// page is the template, "editor" unless the form shares its page with something else.
	page string
	// current fills the form until it has been posted.
	current any
	// save answers the request itself when it succeeds.
	save func(document) error

	Title, Intro string
	Sections     []section
	// Submit labels the button. Without it the form is read-only.
	Submit string
	// Back is where Cancel leads.
	Back string
	// Delete is where the form's subject is deleted, after the Warning.
	Delete, Warning string
	// Beside is what else the page shows.
	Beside any
	Form   *form
}

func (v *visit) edit(e editor) error {
	var fields []field
	for _, s := range e.Sections {
		fields = append(fields, s.Fields...)
	}
	e.Form = &form{values: url.Values{}}
	if v.posted() {
		e.Form.values = v.r.PostForm
		problems := models.Problems{}
		doc := e.Form.read(fields, problems)
		err := problems.Err()
		if err == nil {
			err = e.save(doc)
		}
		if err == nil || e.Form.refuse(err) != nil {
			return err
		}
	} else {
		e.Form.fill(fields, e.current)
	}
	e.Sections = slices.Clone(e.Sections)
	for i := range e.Sections {
		e.Sections[i] = e.Form.draw(e.Sections[i])
	}
	return v.render(v.statusFor(e.Form.refused), cmp.Or(e.page, "editor"), e.Title, e)
}

func (f *form) draw(s section) section {
	s.Controls = f.controls(s.Fields)
	return s
}

// Troubled reports whether any of the section's controls has a problem.
func (s section) Troubled() bool {
	return slices.ContainsFunc(s.Controls, func(c control) bool { return c.Problem != "" })
}

// saved ends a form's request: it goes on to next, or gives the error back for the form to show.
func (v *visit) saved(err error, next, notice string) error {
	if err != nil {
		return err
	}
	return v.redirect(next, flash{Notice: notice})
}
