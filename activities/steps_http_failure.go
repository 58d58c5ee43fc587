package activities

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.temporal.io/sdk/temporal"

	"sluice/internal/egress"
	"sluice/internal/placeholder"
)

// maxRetryAfter keeps a server from parking a run.
const maxRetryAfter = time.Hour

// statusFailure says nothing of a response but its code: the rest can echo a secret.
func (s step) statusFailure(response *http.Response) error {
	code := response.StatusCode
	answer := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", code, http.StatusText(code)))
	switch {
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests, code/100 == 5:
		return s.retry(answer, retryAfter(response.Header.Get("Retry-After"), time.Now()))
	case code/100 == 3:
		return s.failf("%s, and redirects are not followed", answer)
	default:
		return s.failf("%s", answer)
	}
}

// networkFailure names the cause in words of its own. The error's text quotes the URL, and may quote the server.
func (s step) networkFailure(err error, secrets []string) error {
	if refused, ok := errors.AsType[*egress.RefusedError](err); ok {
		return s.failf("%s, and is in neither the team's egressAllow nor SLUICE_EGRESS_ALLOW",
			placeholder.NewRedactor(secrets...).Text(refused.Error()))
	}
	cause := "the connection broke, or the answer was not HTTP"
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		cause = "the host name could not be resolved"
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		cause = "the server's TLS certificate could not be verified"
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		cause = errno.Error()
	} else if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		cause = fmt.Sprintf("no answer within %s", callTimeout(s.HTTP))
	} else if errors.Is(err, http.ErrSchemeMismatch) {
		cause = "the server speaks http, not https"
	}
	return s.retry(cause, 0)
}

// retry is a failure worth another attempt: after delay, or the usual backoff when that is zero.
func (s step) retry(cause string, delay time.Duration) error {
	return temporal.NewApplicationErrorWithOptions("step "+s.Name+": "+cause, StepFailed,
		temporal.ApplicationErrorOptions{NextRetryDelay: delay})
}

// retryAfter reads the header in either form, seconds or a date. It is zero for anything else.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(at.Sub(now), 0), maxRetryAfter)
	}
	return 0
}
