package throttle

import (
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLogBoundsWarnings(t *testing.T) {
	var out strings.Builder
	log := Log(slog.New(slog.NewTextHandler(&out, nil)))
	now := time.Unix(6000, 0)
	flood := func(log *slog.Logger, level slog.Level, message func(int) string) (lines int) {
		out.Reset()
		for i := range 1000 {
			require.NoError(t, log.Handler().Handle(t.Context(), slog.NewRecord(now, level, message(i), 0)))
		}
		return strings.Count(out.String(), "\n")
	}
	same := func(int) string { return "refused" }

	require.Equal(t, LinesPerMessage, flood(log, slog.LevelWarn, same))
	require.Zero(t, flood(log.With("a", 1).WithGroup("b"), slog.LevelError, same), "derived loggers share the allowance")
	require.Equal(t, LinesInAll-LinesPerMessage, flood(log, slog.LevelError, strconv.Itoa))
	require.Equal(t, 1000, flood(log, slog.LevelInfo, same))
	now = now.Add(time.Minute)
	require.Equal(t, LinesPerMessage, flood(log, slog.LevelWarn, same))
}
