package models

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Code names a kind of failure. Codes are public: clients branch on them.
type Code string

// The codes of the admin API.
const (
	CodeInvalidRequest   Code = "INVALID_REQUEST"
	CodeTemplateRequired Code = "TEMPLATE_REQUIRED"
	CodeUnauthenticated  Code = "UNAUTHENTICATED"
	CodeForbidden        Code = "FORBIDDEN"
	CodeNotFound         Code = "NOT_FOUND"
	CodeConflict         Code = "CONFLICT"
	CodeEndpointInUse    Code = "EVENT_ENDPOINT_IN_USE"
	CodeBudgetExceeded   Code = "BUDGET_EXCEEDED"
)

// The codes a sender can meet.
const (
	CodeTooLarge         Code = "PAYLOAD_TOO_LARGE"
	CodeEndpointNotFound Code = "EVENT_ENDPOINT_NOT_FOUND"
	CodeSignatureInvalid Code = "SIGNATURE_INVALID"
	CodeHookRefused      Code = "INVALID_SIGNATURE"
	CodeEndpointDisabled Code = "EVENT_ENDPOINT_DISABLED"
	CodeTeamInactive     Code = "TEAM_INACTIVE"
	CodeInboundDisabled  Code = "INBOUND_EVENTS_DISABLED"
	CodeInvalidEvent     Code = "INVALID_EVENT"
	CodeUnsupportedEvent Code = "UNSUPPORTED_EVENT"
	CodeTypeMissing      Code = "EVENT_TYPE_MISSING"
	CodeStartFailed      Code = "AUTOMATION_START_FAILED"
)

// The codes any route can give.
const (
	CodeRateLimited    Code = "RATE_LIMITED"
	CodeNotImplemented Code = "NOT_IMPLEMENTED"
	CodeUnavailable    Code = "SERVICE_UNAVAILABLE"
	CodeInternal       Code = "INTERNAL"
)

// Error is a failure whose text is safe to show to the caller. Any other error is internal.
// Its Message starts in lower case and has no full stop, like any Go error's.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Fields maps a field's path, such as filters.match[0].op, to what is wrong with it.
	Fields map[string]string `json:"fields,omitempty"`
	// RetryAfter is in seconds, and zero where waiting would not help.
	RetryAfter int `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of err, or CodeInternal when it has none.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return CodeInternal
}

// Problems collects what is wrong with a request, by field, so that all of it is reported at once.
type Problems map[string]string

// Addf records a field's first problem.
func (p Problems) Addf(field, format string, args ...any) {
	if _, seen := p[field]; !seen {
		p[field] = fmt.Sprintf(format, args...)
	}
}

// Err returns nil when nothing is wrong, and else an INVALID_REQUEST that names every field.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	var lines []string
	for _, field := range slices.Sorted(maps.Keys(p)) {
		lines = append(lines, field+": "+p[field])
	}
	return &Error{Code: CodeInvalidRequest, Message: strings.Join(lines, "; "), Fields: p}
}

// Invalid returns an INVALID_REQUEST about one field.
func Invalid(field, format string, args ...any) error {
	p := Problems{}
	p.Addf(field, format, args...)
	return p.Err()
}
