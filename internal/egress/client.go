package egress

import (
	"net"
	"net/http"
	"net/netip"
	"syscall"
)

const maxResponseHeaderBytes = 64 << 10

// RefusedError is a connection that was not attempted, because its address is not permitted.
type RefusedError struct{ Addr netip.Addr }

func (e *RefusedError) Error() string { return e.Addr.String() + " is not a public address" }

// Client returns a client that connects to permitted addresses only. It is cheap to make, and holds
// nothing between calls. Deadlines are left to the request's context.
//
// The check sees the very address being dialled, so a name cannot resolve to one address for the check
// and another for the call. What would go around it is off: proxies, redirects, and idle connections,
// which could outlive the allow list that admitted them.
func Client(allow []netip.Prefix) *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		if !Permitted(target.Addr(), allow) {
			return &RefusedError{Addr: target.Addr()}
		}
		return nil
	}}
	return &http.Client{
		Transport: &http.Transport{
			DialContext:            dialer.DialContext,
			DisableKeepAlives:      true,
			ForceAttemptHTTP2:      true,
			MaxResponseHeaderBytes: maxResponseHeaderBytes,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
