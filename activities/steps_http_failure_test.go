package activities

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"7":                             7 * time.Second,
		"Tue, 01 Jan 2030 12:01:30 GMT": 90 * time.Second,
		"Tue, 01 Jan 2030 11:00:00 GMT": 0,
		"Wed, 02 Jan 2030 12:00:00 GMT": time.Hour,
		"99999999999999999999999":       time.Hour,
		"-5":                            0,
		"soon":                          0,
		"":                              0,
	} {
		require.Equal(t, want, retryAfter(header, now), header)
	}
}
