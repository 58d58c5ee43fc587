package event_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/event"
)

func benchmarkRead(b *testing.B, r *event.Reader, body []byte) {
	b.Helper()
	b.ReportAllocs()
	b.SetBytes(int64(len(body)))
	var err error
	for b.Loop() {
		_, err = r.Read(nil, body, "")
	}
	require.NoError(b, err)
}

func BenchmarkRead(b *testing.B) {
	const commit = `{"id":"0123456789abcdef","message":"Fix the build","author":{"name":"dev","n":12}},`
	for _, size := range []int{1 << 10, 128 << 10, 5 << 20} {
		b.Run(fmt.Sprintf("%dKB", size>>10), func(b *testing.B) {
			body := `{"commits":[` + strings.Repeat(commit, size/len(commit)) + `{}],"type":"push","id":"p-1","subject":"main"}`
			benchmarkRead(b, reader(b, ""), []byte(body))
		})
	}
}

// Every item reads a value of the parent that grows with the batch, so any rereading would show.
func BenchmarkSplit(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			items := make([]string, count)
			for i := range items {
				items[i] = fmt.Sprintf(`{"status":"firing","fingerprint":"%016x","labels":{"severity":"critical"}}`, i)
			}
			body := `{"alerts":[` + strings.Join(items, ",") + `],"group":"` + strings.Repeat("some text ", count) + `"}`
			benchmarkRead(b, reader(b, `"splitPointer":"/alerts","typePointer":"/alerts/0/status","idPointer":null,`+
				`"subjectPointer":["/group","/alerts/0/fingerprint"],"scopePointer":"/group"`), []byte(body))
		})
	}
}
