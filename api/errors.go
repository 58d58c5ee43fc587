package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"sluice/internal/httperr"
	"sluice/models"
)

// failure is the body of every answer that is not a success.
type failure struct {
	Cause *models.Error `json:"error"`
}

func (f failure) Error() string { return f.Cause.Message }

// GetStatus implements huma.StatusError.
func (f failure) GetStatus() int { return httperr.Status(f.Cause) }

// GetHeaders implements huma.HeadersError.
func (f failure) GetHeaders() http.Header {
	if f.Cause.Code == models.CodeUnauthenticated {
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return httperr.Header(f.Cause)
}

// failureOf is the one place where an error becomes an answer.
func (s *server) failureOf(ctx context.Context, err error, requestID func() string) failure {
	shown, fault := httperr.Public(ctx, err)
	if fault {
		s.Log.ErrorContext(ctx, "request failed", "requestId", requestID(), "error", err)
	}
	return failure{shown}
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
