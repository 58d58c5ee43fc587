package presets_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/presets"
)

func TestTheManualListsEveryPreset(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/senders.md")
	require.NoError(t, err)
	_, table, found := strings.Cut(string(page), "| Preset | Sender |")
	require.True(t, found, "docs/senders.md has no table of presets")

	var want []string
	for _, p := range presets.All() {
		maker := "Sluice"
		if p.SecretFromSender {
			maker = "the sender"
		}
		want = append(want, fmt.Sprintf("| `%s` | %s | `%s` | %s | %s |", p.Name, p.Title, p.Endpoint.Scheme, maker, p.Checked))
	}
	// The sixth column, the caveat, is prose.
	firstFiveColumns := regexp.MustCompile("(?m)^\\| `(?:[^|]*\\|){5}")
	require.Equal(t, want, firstFiveColumns.FindAllString(table, -1))
}
