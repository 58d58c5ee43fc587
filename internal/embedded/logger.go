//go:build !noembed

package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"go.temporal.io/server/common/log/tag"
	"go.temporal.io/server/service/history/shard"
	"golang.org/x/time/rate"
)

// logger passes the server's errors to slog. What an operator cannot act on
// goes to debug level or nowhere.
type logger struct {
	out *slog.Logger
	// limit bounds the log while the database is down and every task fails.
	limit *rate.Limiter
	// stopping is set during Stop, when the services report losing each other.
	stopping atomic.Bool
}

func newLogger(out *slog.Logger) *logger {
	const perSecond, burst = 1, 20
	return &logger{out: out.With("component", "temporal"), limit: rate.NewLimiter(perSecond, burst)}
}

func (*logger) Debug(string, ...tag.Tag) {}

func (*logger) Info(string, ...tag.Tag) {}

func (l *logger) Warn(msg string, tags ...tag.Tag) { l.write(slog.LevelDebug, msg, tags) }

func (l *logger) Error(msg string, tags ...tag.Tag) {
	switch {
	case l.stopping.Load(), slices.ContainsFunc(tags, isRoutine):
		l.write(slog.LevelDebug, msg, tags)
	case l.limit.Allow():
		l.write(slog.LevelError, msg, tags)
	}
}

func (l *logger) DPanic(msg string, tags ...tag.Tag) { l.Error(msg, tags...) }

func (l *logger) Panic(msg string, tags ...tag.Tag) {
	l.write(slog.LevelError, msg, tags)
	panic(msg)
}

// Fatal ends the process, as the server expects, unless it is stopping anyway.
func (l *logger) Fatal(msg string, tags ...tag.Tag) {
	if l.stopping.Load() {
		l.write(slog.LevelDebug, msg, tags)
		return
	}
	l.write(slog.LevelError, msg, tags)
	os.Exit(1)
}

func (l *logger) write(level slog.Level, msg string, tags []tag.Tag) {
	ctx := context.Background()
	if !l.out.Enabled(ctx, level) {
		return
	}
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	l.out.LogAttrs(ctx, level, msg, attrs...)
}

// routineErrors are matched as text, since the server flattens a cause on its way up.
var routineErrors = []string{
	// A caller went away, such as a stopping worker.
	context.Canceled.Error(),
	// A queue was read before its shard was ready, as happens at start. If the
	// shard is in trouble, that is logged by itself.
	shard.ErrShardStatusUnknown.Error(),
}

func isRoutine(t tag.Tag) bool {
	if !strings.EqualFold(t.Key(), "error") {
		return false
	}
	text := fmt.Sprint(t.Value())
	return slices.ContainsFunc(routineErrors, func(routine string) bool { return strings.Contains(text, routine) })
}
