package receive

import (
	"context"
	"net/http"
	"sync"
	"time"

	"sluice/internal/catalog"
	"sluice/internal/event"
	"sluice/models"
)

// A verified body can cost far more than its bytes, when it inflates or splits. Large calls share this much room.
const (
	// roomPerProcess fits one of the largest calls, so a flood of them cannot take every core either.
	roomPerProcess = 64 << 20
	roomWait       = 5 * time.Second
	// bytesPerItem is about what one item of a split body takes on its way to the ledger.
	bytesPerItem = 4 << 10
)

// reserve waits for room to read a verified body in. release may be called more than once.
func (r *Receiver) reserve(ctx context.Context, door *catalog.Door, header http.Header, size int) (release func(), err error) {
	need := roomFor(&door.EndpointSpec, header, size)
	// A call of the usual size never queues behind large ones.
	if need <= 2*models.DefaultMaxBodyBytes {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, roomWait)
	defer cancel()
	if r.room.Acquire(ctx, need) != nil {
		return nil, errBusy
	}
	return sync.OnceFunc(func() { r.room.Release(need) }), nil
}

// roomFor is the most that reading a body can take: the text, as much again for its index and decoded values, and its items.
func roomFor(endpoint *models.EndpointSpec, header http.Header, size int) int64 {
	need := 0
	if _, compressed := header["Content-Encoding"]; compressed {
		need, size = size, endpoint.MaxBodyBytes
	}
	need += 2 * size
	if endpoint.SplitPointer != nil {
		need += min(size/len("{},"), event.MaxItems) * bytesPerItem
	}
	return int64(min(need, roomPerProcess))
}
