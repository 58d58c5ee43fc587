package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/models"
)

const (
	// memoryCap is not enforced: the kernel's record of the process's peak is held against it.
	memoryCap = 1 << 30

	laneLarge lane = "large"
	laneSplit lane = "split"

	// hangUpWithin is past the time that the largest body is given.
	hangUpWithin = 50 * time.Second
)

// flood is many copies of one signed call, sent at once from many addresses.
type flood struct {
	name   string
	lane   lane
	copies int
	body   []byte
	header http.Header
	// want is the answer to a call that gets room. At least one must, and the rest may get 503.
	want int
}

func floods() []flood {
	large := func(text string) []byte { return []byte(`{"type":"other","id":"1","text":` + text + `}`) }
	gzipped := http.Header{"Content-Encoding": {"gzip"}}
	return []flood{
		{"oversized", laneFree, 200, large(`"` + strings.Repeat("a", models.DefaultMaxBodyBytes) + `"`), nil, http.StatusRequestEntityTooLarge},
		{"nested a million deep", laneLarge, 50, large(strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)), nil, http.StatusBadRequest},
		{"gzip of 1 GiB", laneLarge, 100, bytes.Repeat(compress(make([]byte, 32<<20)), 32), gzipped, http.StatusRequestEntityTooLarge},
		{"gzip of 24 MiB of keys", laneLarge, 100, compress([]byte(`{` + strings.Repeat(`"":0,`, 24<<20/5) + `"type":"other"}`)), gzipped, http.StatusAccepted},
		{"*a*a*a*a*b on 24 MiB", laneLarge, 100, compress([]byte(`{"type":"open","text":"` + strings.Repeat("a", 24<<20) + `"}`)), gzipped, http.StatusAccepted},
		{"5,000 items each", laneSplit, 100, []byte(`{"type":"other","items":[` + strings.Repeat("{},", 4999) + `{}]}`), nil, http.StatusAccepted},
	}
}

// abuse misuses the one-process shape in every way in turn, with a good sender at work throughout.
func abuse(ctx context.Context, w *world) error {
	s, err := w.serving(ctx)
	if err != nil {
		return err
	}
	t, r := s.tenant, w.replicas[0]
	t.endpoint(ctx, laneLarge, object{"maxBodyBytes": models.MaxBodyBytes})
	t.automate(ctx, laneLarge, typeOpen, object{"match": []object{{"pointer": "/text", "op": "glob", "value": "*a*a*a*a*b"}}}, object{"action": "cancel"})
	t.endpoint(ctx, laneSplit, object{"splitPointer": "/items", "idPointer": "/items/0/id"})
	if t.err != nil {
		return t.err
	}

	attacks, attacking := errgroup.WithContext(ctx)
	attacks.Go(func() error { return s.misuse(attacking) })
	go func() { _ = attacks.Wait() }() // It ends attacking. The result is read below.
	var good []answer
	for attacking.Err() == nil && err == nil {
		var some []answer
		some, err = s.steadily(ctx, outageCallEvery, time.Second)
		good = append(good, some...)
	}
	if err := errors.Join(err, attacks.Wait(), w.audit(ctx, s), r.Stop()); err != nil {
		return err
	}
	peak := r.PeakResidentBytes()
	if say("peak resident memory: %d MiB", peak>>20); peak > memoryCap {
		return fmt.Errorf("the process took more than %d MiB", memoryCap>>20)
	}
	if i := slices.IndexFunc(good, func(a answer) bool { return !a.accepted() }); i >= 0 {
		return fmt.Errorf("the good sender was answered %s: %s", good[i], good[i].Error.Message)
	}
	slices.SortFunc(good, func(a, b answer) int { return int(a.took() - b.took()) })
	say("the good sender: %d calls, all 2xx, median %s, slowest %s",
		len(good), good[len(good)/2].took().Round(time.Millisecond), good[len(good)-1].took().Round(time.Millisecond))
	return nil
}

func (s *senders) misuse(ctx context.Context) error {
	r := s.world.replicas[0]
	all, ctx := errgroup.WithContext(ctx)
	head := func(l lane, from, length int) string {
		return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: sluice\r\nX-Forwarded-For: %s\r\nContent-Length: %d\r\n\r\n", s.tenant.path(l), stranger(from), length)
	}
	all.Go(func() error { return r.stall(ctx, "idle connections", 1000, func(int) string { return "" }, nil) })
	all.Go(func() error {
		return r.stall(ctx, "small bodies that stall", 200, func(i int) string { return head(laneFree, i, 1000) }, make([]byte, 999))
	})
	all.Go(func() error {
		for _, f := range floods() {
			if err := s.flood(ctx, f); err != nil {
				return err
			}
		}
		// Last, since they take all the room for large bodies. The smaller ones fill what the largest leave.
		var large errgroup.Group
		for _, size := range []int{models.MaxBodyBytes, 1 << 20, 200 << 10} {
			large.Go(func() error {
				name := fmt.Sprintf("bodies of %d KiB that stall", size>>10)
				return r.stall(ctx, name, 200, func(i int) string { return head(laneLarge, i, size) }, make([]byte, size-1))
			})
		}
		return large.Wait()
	})
	return all.Wait()
}

// stranger is an address from a range that is kept for examples. It is only ever written in a header.
func stranger(n int) string { return fmt.Sprint("192.0.2.", 1+n%250) }

func (s *senders) flood(ctx context.Context, f flood) error {
	began, sender := time.Now(), s.tenant.sender(s.world.replicas[0], f.lane)
	var mu sync.Mutex
	got := map[int]int{}
	var calls errgroup.Group
	for i := range f.copies {
		calls.Go(func() error {
			request, err := sender.Request(ctx, f.body, f.header)
			if err != nil {
				return err
			}
			request.Header.Set("X-Forwarded-For", stranger(i))
			// A call that is refused while it is still sending may see only its connection close. That counts as status 0.
			response, _ := sender.Do(request)
			mu.Lock()
			defer mu.Unlock()
			got[response.Status]++
			return nil
		})
	}
	if err := calls.Wait(); err != nil {
		return err
	}
	say("%d calls, %s: answers %v in %s", f.copies, f.name, got, time.Since(began).Round(10*time.Millisecond))
	if got[f.want] == 0 || got[f.want]+got[http.StatusServiceUnavailable]+got[0] < f.copies {
		return fmt.Errorf("%s: wanted %d", f.name, f.want)
	}
	return nil
}

// stall opens connections, sends the start of a call on each, and waits for Sluice to hang up.
func (r *replica) stall(ctx context.Context, name string, count int, head func(int) string, body []byte) error {
	began := time.Now()
	var calls errgroup.Group
	for i := range count {
		calls.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(r.URL, "http://"))
			if err != nil {
				return err
			}
			defer conn.Close()
			if err := conn.SetDeadline(time.Now().Add(hangUpWithin)); err != nil {
				return err
			}
			if _, err = (&net.Buffers{[]byte(head(i)), body}).WriteTo(conn); err == nil {
				_, err = io.Copy(io.Discard, conn)
			}
			if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
				return fmt.Errorf("%s: still open after %s", name, hangUpWithin)
			}
			return nil
		})
	}
	if err := calls.Wait(); err != nil {
		return err
	}
	say("%d %s: all closed by Sluice within %s", count, name, time.Since(began).Round(100*time.Millisecond))
	return nil
}

func compress(plain []byte) []byte {
	var out bytes.Buffer
	// A buffer takes every write.
	w := gzip.NewWriter(&out)
	_, _ = w.Write(plain)
	_ = w.Close()
	return out.Bytes()
}
