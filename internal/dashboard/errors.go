package dashboard

import (
	"errors"
	"maps"
	"net/http"
	"net/url"

	"sluice/internal/httperr"
	"sluice/internal/manage"
	"sluice/models"
)

// fail is the one place where an error becomes a page.
func (v *visit) fail(err error) {
	coded, fault := httperr.Public(v.ctx, err)
	if fault {
		v.Log.ErrorContext(v.ctx, "could not serve a page", "requestId", v.w.Header().Get(httperr.RequestIDHeader), "route", v.r.Pattern, "error", err)
	}
	if coded.Code == models.CodeUnauthenticated {
		login := "/login"
		if !v.posted() && v.r.URL.Path != "/" {
			login += "?" + url.Values{"next": {v.r.URL.RequestURI()}}.Encode()
		}
		http.Redirect(v.w, v.r, login, http.StatusSeeOther)
		return
	}
	status := v.statusFor(coded)
	if err := v.render(status, "error", http.StatusText(status), coded); err != nil {
		v.Log.ErrorContext(v.ctx, "could not show an error", "error", err)
		http.Error(v.w, coded.Message, status)
	}
}

// statusFor also sets the header that goes with the status. No error is 200.
func (v *visit) statusFor(err *models.Error) int {
	if err == nil {
		return http.StatusOK
	}
	maps.Copy(v.w.Header(), httperr.Header(err))
	return httperr.Status(err)
}

// refusal returns err if it is something to tell the user where they are, and nil if it needs a page of its own.
func refusal(err error) *models.Error {
	coded, ok := errors.AsType[*models.Error](err)
	if !ok || coded.Code == models.CodeNotFound || coded.Code == models.CodeEndpointNotFound || errors.Is(err, manage.ErrUnauthenticated) {
		return nil
	}
	return coded
}
