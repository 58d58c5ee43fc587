package runs

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sluice/models"
)

func TestCodeKeepsTextInsideItsSpan(t *testing.T) {
	for text, want := range map[string]string{
		"db-1":                   "`db-1`",
		"`[x](y)`":               "`'[x](y)'`",
		"a\n# b\u2028c\u202e":    "`a # b c `",
		" \n":                    "(empty)",
		strings.Repeat("é", 200): "`" + strings.Repeat("é", 45) + "`",
	} {
		require.Equal(t, want, Code(text))
	}
}

func TestASummaryFitsTemporalsLimit(t *testing.T) {
	text := rapid.OneOf(rapid.StringN(0, 300, -1), rapid.StringOfN(rapid.RuneFrom([]rune("a<\"`😀\n")), 100, 300, -1))
	rapid.Check(t, func(t *rapid.T) {
		d := models.Decision{Facts: models.Facts{Type: text.Draw(t, "type"), Subject: text.Draw(t, "subject")}}
		summary := Summary("Step "+Code(text.Draw(t, "step"))+" on", d)
		encoded, err := json.Marshal(summary)
		require.NoError(t, err)
		require.LessOrEqual(t, len(encoded), 400)
		require.True(t, utf8.ValidString(summary))
		require.NotContains(t, summary, "\n")
	})
}
