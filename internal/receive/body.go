package receive

import (
	"errors"
	"io"
	"net/netip"
	"os"
	"sync"

	"sluice/models"
)

// Anyone can send bytes, and a body must be whole before it can be verified. These cap what is held until then.
const (
	unverifiedPerAddress = 64 << 20
	unverifiedPerProcess = 192 << 20
	// keptForSmall is the part of the process's cap that large bodies cannot take, so a few stalled ones do not shut everyone out.
	keptForSmall = 64 << 20
	// firstBuffer is all that a declared length earns. The rest is given as bytes arrive.
	firstBuffer = 32 << 10
)

var (
	errBusy     = &models.Error{Code: models.CodeUnavailable, Message: "too many large bodies are arriving at once: send the event again", RetryAfter: 1}
	errSlow     = models.Errorf(models.CodeUnavailable, "the body did not arrive in time: send the event again")
	errCutShort = models.Errorf(models.CodeInvalidEvent, "the body ended before it was complete")
)

func tooLarge(limit int) error {
	return models.Errorf(models.CodeTooLarge, "the body is over the limit of %d bytes", limit)
}

// quota counts the bytes held for calls that are not verified yet.
type quota struct {
	mu        sync.Mutex
	total     int
	byAddress map[netip.Addr]int
}

func newQuota() *quota { return &quota{byAddress: map[netip.Addr]int{}} }

// holding is one call's share of the quota.
type holding struct {
	quota  *quota
	client netip.Addr
	bytes  int
}

func (q *quota) open(client netip.Addr) holding { return holding{quota: q, client: client} }

func (h *holding) close() {
	if h.bytes > 0 {
		h.resize(0)
	}
}

func (h *holding) resize(bytes int) bool {
	q, more := h.quota, bytes-h.bytes
	q.mu.Lock()
	defer q.mu.Unlock()
	ofAddress := q.byAddress[h.client] + more
	ofProcess := unverifiedPerProcess
	if bytes > models.DefaultMaxBodyBytes+1 {
		ofProcess -= keptForSmall
	}
	if more > 0 && (q.total+more > ofProcess || ofAddress > unverifiedPerAddress) {
		return false
	}
	q.total, q.byAddress[h.client], h.bytes = q.total+more, ofAddress, bytes
	if ofAddress == 0 {
		delete(q.byAddress, h.client)
	}
	return true
}

// read returns a body of at most limit bytes, and charges the quota for its buffer as that grows.
func (h *holding) read(from io.Reader, length int64, limit int) ([]byte, error) {
	if length > int64(limit) {
		return nil, tooLarge(limit)
	}
	// One byte more than is expected lets the read that finds the end, or the excess, fit.
	largest := limit + 1
	if length >= 0 {
		largest = int(length) + 1
	}
	var body []byte
	for {
		if len(body) == largest {
			return nil, tooLarge(limit)
		}
		if len(body) == cap(body) {
			size := min(max(4*cap(body), firstBuffer), largest)
			if !h.resize(size) {
				return nil, errBusy
			}
			body = append(make([]byte, 0, size), body...)
		}
		n, err := from.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch {
		case err == nil:
		case len(body) > limit:
			return nil, tooLarge(limit)
		case err == io.EOF:
			return body, nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, errSlow
		default:
			return nil, errCutShort
		}
	}
}
