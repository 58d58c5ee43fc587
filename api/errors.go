package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"sluice/internal/store"
	"sluice/models"
)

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

var (
	errInternal    = models.Errorf(models.CodeInternal, "something went wrong: the server's log has the cause, under the X-Request-Id")
	errUnavailable = &models.Error{Code: models.CodeUnavailable, Message: "the database is not answering: try again", RetryAfter: 1}
)

// failure is the body of every answer that is not a success.
type failure struct {
	Cause *models.Error `json:"error"`
}

func (f failure) Error() string { return f.Cause.Message }

// GetStatus implements huma.StatusError.
func (f failure) GetStatus() int {
	if status, ok := statuses[f.Cause.Code]; ok {
		return status
	}
	return http.StatusInternalServerError
}

// GetHeaders implements huma.HeadersError.
func (f failure) GetHeaders() http.Header {
	switch {
	case f.Cause.RetryAfter > 0:
		return http.Header{"Retry-After": {strconv.Itoa(f.Cause.RetryAfter)}}
	case f.Cause.Code == models.CodeUnauthenticated:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return nil
}

// failureOf is the one place where an error becomes an answer. Only a coded error's text is shown:
// any other goes to the log.
func (s *server) failureOf(ctx context.Context, err error, requestID func() string) failure {
	if coded, ok := errors.AsType[*models.Error](err); ok {
		return failure{coded}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		// The caller hung up, so this is neither a fault nor read by anyone.
		return failure{errUnavailable}
	}
	s.Log.ErrorContext(ctx, "request failed", "requestId", requestID(), "error", err)
	if store.Unavailable(err) {
		return failure{errUnavailable}
	}
	return failure{errInternal}
}

// refuse ends a request that gin serves directly, and returns the code that it answered.
func (s *server) refuse(c *gin.Context, err error) models.Code {
	f := s.failureOf(c.Request.Context(), err, func() string { return requestID(c) })
	maps.Copy(c.Writer.Header(), f.GetHeaders())
	c.AbortWithStatusJSON(f.GetStatus(), f)
	return f.Cause.Code
}

// recoverPanic stands in for gin's recovery, which logs the request's headers, a shared secret among them.
func (s *server) recoverPanic(c *gin.Context) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			panic(cause)
		default:
			s.refuse(c, fmt.Errorf("panic in %s: %v\n%s", c.FullPath(), cause, debug.Stack()))
		}
	}()
	c.Next()
}

func init() { huma.NewError = humaError }

// humaError gives what huma itself refuses the shape of every other error. That is always the
// caller's doing: a bad query, or a body that is too large, too slow or cut short.
func humaError(status int, message string, causes ...error) huma.StatusError {
	if status == http.StatusRequestEntityTooLarge {
		return failure{models.Errorf(models.CodeTooLarge, "%s", message)}
	}
	problems := models.Problems{}
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			problems.Addf(strings.TrimPrefix(detail.Location, "query."), "%s", detail.Message)
		}
	}
	if coded, ok := errors.AsType[*models.Error](problems.Err()); ok {
		return failure{coded}
	}
	return failure{models.Errorf(models.CodeInvalidRequest, "%s", message)}
}
