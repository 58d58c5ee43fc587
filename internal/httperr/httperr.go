// Package httperr says what an HTTP caller is told of an error, so that the API and the dashboard agree.
package httperr

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"sluice/internal/store"
	"sluice/models"
)

// RequestIDHeader ties an answer to its log lines.
const RequestIDHeader = "X-Request-Id"

var (
	errInternal    = models.Errorf(models.CodeInternal, "something went wrong: the server's log has the cause, under the %s", RequestIDHeader)
	errUnavailable = &models.Error{Code: models.CodeUnavailable, Message: "the database is not answering: try again", RetryAfter: 1}
)

// Public returns what may be shown of a request's error: only a coded error's own text is.
// A fault is an error that the caller must log, since nobody else will see its cause.
func Public(ctx context.Context, err error) (shown *models.Error, fault bool) {
	coded, ok := errors.AsType[*models.Error](err)
	switch {
	case ok:
		return coded, false
	case errors.Is(ctx.Err(), context.Canceled):
		// The client hung up, so this is neither a fault nor read by anyone.
		return errUnavailable, false
	case store.Unavailable(err):
		return errUnavailable, true
	}
	return errInternal, true
}

var statuses = map[models.Code]int{
	models.CodeInvalidRequest:   http.StatusBadRequest,
	models.CodeTemplateRequired: http.StatusBadRequest,
	models.CodeInvalidEvent:     http.StatusBadRequest,
	models.CodeUnauthenticated:  http.StatusUnauthorized,
	models.CodeSignatureInvalid: http.StatusUnauthorized,
	models.CodeHookRefused:      http.StatusUnauthorized,
	models.CodeForbidden:        http.StatusForbidden,
	models.CodeNotFound:         http.StatusNotFound,
	models.CodeEndpointNotFound: http.StatusNotFound,
	models.CodeConflict:         http.StatusConflict,
	models.CodeEndpointInUse:    http.StatusConflict,
	models.CodeBudgetExceeded:   http.StatusConflict,
	models.CodeEndpointDisabled: http.StatusConflict,
	models.CodeTeamInactive:     http.StatusConflict,
	models.CodeInboundDisabled:  http.StatusConflict,
	models.CodeTooLarge:         http.StatusRequestEntityTooLarge,
	models.CodeUnsupportedEvent: http.StatusUnsupportedMediaType,
	models.CodeTypeMissing:      http.StatusUnprocessableEntity,
	models.CodeRateLimited:      http.StatusTooManyRequests,
	models.CodeNotImplemented:   http.StatusNotImplemented,
	models.CodeStartFailed:      http.StatusServiceUnavailable,
	models.CodeUnavailable:      http.StatusServiceUnavailable,
}

// Status is the status that goes with err's code.
func Status(err *models.Error) int {
	if status, ok := statuses[err.Code]; ok {
		return status
	}
	return http.StatusInternalServerError
}

// Header returns the headers that go with err, or nil.
func Header(err *models.Error) http.Header {
	if err.RetryAfter > 0 {
		return http.Header{"Retry-After": {strconv.Itoa(err.RetryAfter)}}
	}
	return nil
}
