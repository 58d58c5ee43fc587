//go:build !noembed

package embedded

import (
	"runtime"
	"sync"
)

const (
	// heapBallast is never touched, so it takes no memory itself. The collector counts it, and runs that much less often.
	// Unlike a higher GOGC, it costs no more when large bodies fill the heap.
	heapBallast = 64 << 20

	// stackBallast is for the server's deep calls. Go starts a goroutine with a stack of the average size, and among a thousand
	// idle goroutines that is so small that each call's stack is copied several times. This raises the average to what a call needs.
	stackBallast = 24 << 20
	frameBytes   = 64 << 10
)

// holdBallast trades memory for CPU time, for the life of the process.
// It is called once the server runs: without its idle goroutines the average would be far too large.
var holdBallast = sync.OnceFunc(func() { go park(stackBallast/frameBytes, make([]byte, heapBallast)) })

// park never returns.
func park(frames int, heap []byte) {
	var frame [frameBytes]byte
	if frames == 0 {
		select {}
	}
	park(frames-1, heap)
	runtime.KeepAlive(&frame)
	runtime.KeepAlive(heap)
}
