package receive

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"sluice/internal/event"
	"sluice/models"
)

// A verified body can cost far more than its bytes, when it inflates or splits. Large calls share this much room.
const (
	// roomPerProcess fits one of the largest calls, so a flood of them cannot take every core either.
	roomPerProcess = 64 << 20
	roomWait       = 5 * time.Second
	// bytesPerItem allows for an item's event, facts and row on their way to the ledger.
	bytesPerItem = 8 << 10
)

// reservation is one call's share of the room.
type reservation struct {
	room *semaphore.Weighted
	// forBody is the part of held that does not depend on the number of items.
	held, forBody int
}

// reserve waits for the most room that reading a verified body can take.
func (r *Receiver) reserve(ctx context.Context, endpoint *models.EndpointSpec, header http.Header, size int) (reservation, error) {
	forBody := 0
	if _, compressed := header["Content-Encoding"]; compressed {
		forBody, size = size, endpoint.MaxBodyBytes
	}
	// The text, and as much again for its index and its decoded values.
	forBody += 2 * size
	need := forBody
	if endpoint.SplitPointer != nil {
		need += min(size/len("{},"), event.MaxItems) * bytesPerItem
	}
	// A call of the usual size never queues behind large ones.
	if need <= 2*models.DefaultMaxBodyBytes {
		return reservation{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, roomWait)
	defer cancel()
	if need = min(need, roomPerProcess); r.room.Acquire(ctx, int64(need)) != nil {
		return reservation{}, errBusy
	}
	return reservation{r.room, need, forBody}, nil
}

// fit gives back the room of the items that the body turned out not to have.
func (v *reservation) fit(items int) { v.keep(v.forBody + items*bytesPerItem) }

// release may be called more than once.
func (v *reservation) release() { v.keep(0) }

func (v *reservation) keep(bytes int) {
	if bytes < v.held {
		v.room.Release(int64(v.held - bytes))
		v.held = bytes
	}
}
