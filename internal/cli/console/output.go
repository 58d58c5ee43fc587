package console

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"text/tabwriter"

	"sluice/models"
)

// Safe returns text as one line in which control characters are spelled out, as in \x1b.
func Safe(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if models.Disrupts(r) {
			out.WriteString(spell(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func printSafely(w io.Writer, format string, args []any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		safe[i] = arg
		if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
			safe[i] = Safe(value.String())
		}
	}
	_, _ = fmt.Fprintf(w, format, safe...) // There is nowhere left to report to.
}

// JSON writes a value as one line. JSON itself would let some control characters through.
func (c *Console) JSON(value any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := fmt.Fprintln(c.Out, escape(strings.TrimSpace(line.String()), func(r rune) string {
		return fmt.Sprintf(`\u%04x`, r)
	}))
	return err
}

// Table writes rows in columns. An empty cell shows as a dash, so that awk counts it.
func (c *Console) Table(rows [][]string) error {
	table := tabwriter.NewWriter(c.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = Safe(cell); cell == "" {
				cells[i] = "-"
			}
		}
		if _, err := fmt.Fprintln(table, strings.Join(cells, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}
