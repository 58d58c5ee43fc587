package ledger

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// batcher gathers the callers that arrive during one database call into the next. A lone caller waits
// for nobody, and a crowd shares one round trip and one fsync.
type batcher[In, Out any] struct {
	// run returns one Out for each In.
	run func(context.Context, []In) ([]Out, error)

	mu      sync.Mutex
	next    *batch[In, Out]
	running bool
}

type batch[In, Out any] struct {
	in   []In
	out  []Out
	err  error
	done chan struct{}
}

// do takes no context: a batch belongs to all its callers, so it has a time limit of its own.
func (b *batcher[In, Out]) do(items []In) ([]Out, error) {
	b.mu.Lock()
	if b.next == nil {
		b.next = &batch[In, Out]{done: make(chan struct{})}
	}
	mine, from := b.next, len(b.next.in)
	mine.in = append(mine.in, items...)
	if !b.running {
		b.running = true
		go b.drain()
	}
	b.mu.Unlock()

	<-mine.done
	if mine.err != nil {
		return nil, mine.err
	}
	return mine.out[from : from+len(items)], nil
}

func (b *batcher[In, Out]) drain() {
	for current := b.take(); current != nil; current = b.take() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second+time.Duration(len(current.in))*2*time.Millisecond)
		current.out, current.err = b.run(ctx, current.in)
		cancel()
		close(current.done)
	}
}

func (b *batcher[In, Out]) take() *batch[In, Out] {
	// Callers that only lack a core get to join first. With cores to spare this takes no time.
	runtime.Gosched()
	b.mu.Lock()
	defer b.mu.Unlock()
	current := b.next
	b.next, b.running = nil, current != nil
	return current
}
