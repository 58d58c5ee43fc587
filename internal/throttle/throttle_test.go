package throttle

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func allowed(c *Counter[int], key, limit int, now time.Time) bool {
	_, ok := c.Allow(key, limit, now)
	return ok
}

func TestAKeyIsLimitedUntilTheMinuteEnds(t *testing.T) {
	c := New[int]()
	require.True(t, allowed(c, 1, 2, noon))
	require.True(t, allowed(c, 1, 2, noon))
	wait, ok := c.Allow(1, 2, noon.Add(45*time.Second))
	require.False(t, ok)
	require.Equal(t, 15, wait)

	require.True(t, allowed(c, 2, 2, noon), "another key")
	require.True(t, allowed(c, 1, 0, noon), "no limit")
	require.True(t, allowed(c, 1, 2, noon.Add(time.Minute)))
}

func TestOnlyAResetClockTurnsTheWindowBack(t *testing.T) {
	c := New[int]()
	require.True(t, allowed(c, 1, 1, noon))
	require.False(t, allowed(c, 1, 1, noon.Add(-time.Second)))
	require.True(t, allowed(c, 1, 1, noon.Add(-time.Hour)))
}

func TestARefundGivesBackOneEventAndNoMore(t *testing.T) {
	c := New[int]()
	require.True(t, allowed(c, 1, 1, noon))
	c.Refund(1)
	c.Refund(1)
	require.True(t, allowed(c, 1, 1, noon))
	require.False(t, allowed(c, 1, 1, noon))
}

func TestConcurrentCallersShareTheLimit(t *testing.T) {
	c := New[int]()
	var passed atomic.Int64
	var callers sync.WaitGroup
	for range 200 {
		callers.Go(func() {
			if allowed(c, 1, 120, noon) {
				passed.Add(1)
			}
		})
	}
	callers.Wait()
	require.EqualValues(t, 120, passed.Load())
}

func TestAFloodOfKeysShutsNobodyOutAndStaysBounded(t *testing.T) {
	c := New[int]()
	for key := range maxKeys + 1000 {
		require.True(t, allowed(c, key, 1, noon))
	}
	require.Len(t, c.counts, maxKeys)
}

func TestClientGroupsASubscribersAddresses(t *testing.T) {
	for addr, want := range map[string]string{
		"192.0.2.7": "192.0.2.7", "::ffff:192.0.2.7": "192.0.2.7", "2001:db8:1:2:3:4:5:6": "2001:db8:1:2::", "fe80::1%eth0": "fe80::",
	} {
		require.Equal(t, netip.MustParseAddr(want), Client(netip.MustParseAddr(addr)))
	}
	require.Equal(t, netip.Addr{}, Client(netip.Addr{}))
}
