package rules

import (
	"regexp"
	"strings"
)

// compileGlob returns the matcher of a pattern in which * is any run of characters and ? is one.
// No form of it backtracks, so its time is linear in the text.
func compileGlob(pattern string) func(string) bool {
	if strings.Contains(pattern, "?") {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
		return regexp.MustCompile(`(?s)^` + globToRegex.Replace(quoted) + `$`).MatchString
	}
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return func(text string) bool { return text == pattern }
	}
	first, middle, last := pieces[0], pieces[1:len(pieces)-1], pieces[len(pieces)-1]
	return func(text string) bool {
		text, ok := strings.CutPrefix(text, first)
		// Taking each piece at its earliest leaves the most room for the rest.
		for i := 0; ok && i < len(middle); i++ {
			_, text, ok = strings.Cut(text, middle[i])
		}
		return ok && strings.HasSuffix(text, last)
	}
}

// globToRegex passes over a quoted backslash first, so that it is never read as the start of \* or \?.
var globToRegex = strings.NewReplacer(`\\`, `\\`, `\*`, `.*`, `\?`, `.`)
