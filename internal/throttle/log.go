package throttle

import (
	"context"
	"log/slog"
)

// How many warnings and errors are written in a minute.
const (
	LinesPerMessage = 60
	// LinesInAll is for libraries that put what varies into the message itself.
	LinesInAll = 600
)

// Log returns a logger whose warnings and errors cannot flood log, whatever callers send and however long an outage lasts.
// Each message has its own allowance, so a flood of one does not hide another.
func Log(log *slog.Logger) *slog.Logger {
	return slog.New(logHandler{log.Handler(), New[string](), New[struct{}]()})
}

type logHandler struct {
	slog.Handler
	byMessage *Counter[string]
	all       *Counter[struct{}]
}

func (h logHandler) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn {
		if _, ok := h.byMessage.Allow(record.Message, LinesPerMessage, record.Time); !ok {
			return nil
		}
		if _, ok := h.all.Allow(struct{}{}, LinesInAll, record.Time); !ok {
			return nil
		}
	}
	return h.Handler.Handle(ctx, record)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.Handler = h.Handler.WithAttrs(attrs)
	return h
}

func (h logHandler) WithGroup(name string) slog.Handler {
	h.Handler = h.Handler.WithGroup(name)
	return h
}
