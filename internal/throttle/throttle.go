// Package throttle counts events per key in fixed windows of one minute.
package throttle

import (
	"net/netip"
	"sync"
	"time"
)

// maxKeys bounds a counter's memory, whatever keys a caller can make up.
const maxKeys = 100_000

// Counter counts per key, and forgets everything when the minute changes.
// It is safe for concurrent use.
type Counter[K comparable] struct {
	mu     sync.Mutex
	minute int64
	counts map[K]int
}

// New returns an empty counter.
func New[K comparable]() *Counter[K] {
	return &Counter[K]{counts: map[K]int{}}
}

// Allow counts one event for key, unless the key has had limit of them this
// minute: then it says how many seconds of the minute are left. A limit of 0 is
// no limit.
func (c *Counter[K]) Allow(key K, limit int, now time.Time) (retryAfterSeconds int, ok bool) {
	if limit <= 0 {
		return 0, true
	}
	second := now.Unix()

	c.mu.Lock()
	defer c.mu.Unlock()
	// Callers read the clock before they get the lock, so one may be a window
	// behind. Anything further back is a clock that was reset.
	if minute := second / 60; minute != c.minute && minute != c.minute-1 {
		c.minute, c.counts = minute, map[K]int{}
	}
	count, known := c.counts[key]
	if count >= limit {
		return int(60 - second%60), false
	}
	if !known && len(c.counts) >= maxKeys {
		c.forgetOne()
	}
	c.counts[key] = count + 1
	return 0, true
}

// Refund takes back one allowed event. Counting first and refunding a success
// limits failures without letting concurrent attempts slip past the limit.
func (c *Counter[K]) Refund(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts[key] > 0 {
		c.counts[key]--
	}
}

// forgetOne drops an arbitrary key. Refusing new keys instead would let a flood
// from many addresses shut everyone else out.
func (c *Counter[K]) forgetOne() {
	for key := range c.counts {
		delete(c.counts, key)
		return
	}
}

// Client returns the key to count an address under. One IPv6 subscriber holds a
// whole /64, so its addresses count as one.
func Client(addr netip.Addr) netip.Addr {
	addr = addr.Unmap()
	if addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	return addr
}
