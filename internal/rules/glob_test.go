package rules

import (
	"math/big"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// naiveGlob keeps, for each length of text, whether the pattern so far matches that much.
func naiveGlob(pattern, text string) bool {
	chars := []rune(text)
	matched := make([]bool, len(chars)+1)
	matched[0] = true
	for _, p := range pattern {
		next := make([]bool, len(matched))
		for i := range next {
			if p == '*' {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && matched[i-1] && (p == '?' || p == chars[i-1])
			}
		}
		matched = next
	}
	return matched[len(chars)]
}

func TestGlobAgreesWithANaiveMatcher(t *testing.T) {
	patterns := rapid.StringOfN(rapid.SampledFrom([]rune(`**?aé\.`)), 0, 5, -1)
	texts := rapid.StringOfN(rapid.SampledFrom([]rune("aaé\\.\n")), 0, 5, -1)
	rapid.Check(t, func(t *rapid.T) {
		pattern := patterns.Draw(t, "pattern")
		matches := compileGlob(pattern)
		for _, text := range rapid.SliceOfN(texts, 30, 30).Draw(t, "texts") {
			require.Equal(t, naiveGlob(pattern, text), matches(text), text)
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(`*a*a?\*[b]`, `aaax\[b]`)
	f.Add(`(a|b){3}*`, `abab`)
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(text) || len(pattern) > maxPatternChars {
			return
		}
		require.Equal(t, naiveGlob(pattern, text), compileGlob(pattern)(text))
		if matches, err := compileRegex(pattern); err == nil {
			matches(text)
		}
	})
}

func TestNumbersCompareAsFractionsDo(t *testing.T) {
	numbers := rapid.StringMatching(`-?(0|[12][09]{0,20})(\.[05]{1,3})?([eE][-+]?[012]{1,2})?`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		require.Equal(t, x.Cmp(y), compareWith(b)(a))
	})
}
