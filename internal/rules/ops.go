package rules

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"sluice/models"
)

const (
	maxChoices      = 500
	maxPatternChars = 500
	// maxRegexSize bounds the work per character of text, which a short x{1000} can make large.
	maxRegexSize = 2000
)

// test judges one value.
type test = func(models.Value) bool

// ops turns a condition's value into its test, or says what is wrong with the value.
var ops = map[models.Op]func(operand models.Value) (test, error){
	models.OpEq:     equalTo,
	models.OpNe:     notEqualTo,
	models.OpIn:     oneOf,
	models.OpGlob:   textTest(func(pattern string) (func(string) bool, error) { return compileGlob(pattern), nil }),
	models.OpRegex:  textTest(compileRegex),
	models.OpExists: exists,
	models.OpGt:     numberTest(func(order int) bool { return order > 0 }),
	models.OpGte:    numberTest(func(order int) bool { return order >= 0 }),
	models.OpLt:     numberTest(func(order int) bool { return order < 0 }),
	models.OpLte:    numberTest(func(order int) bool { return order <= 0 }),
}

func equalTo(want models.Value) (test, error) {
	switch {
	case !want.Scalar():
		return nil, errors.New("must be text, a number, true or false; to test for null, use exists")
	case want.Kind == models.Number:
		return numberTest(func(order int) bool { return order == 0 })(want)
	case utf8.RuneCountInString(want.Text) > models.MaxValueChars:
		return nil, fmt.Errorf("must be at most %d characters, since no longer value is recorded", models.MaxValueChars)
	}
	return func(v models.Value) bool { return v.Kind == want.Kind && v.Text == want.Text }, nil
}

func notEqualTo(want models.Value) (test, error) {
	equal, err := equalTo(want)
	return func(v models.Value) bool { return !equal(v) }, err
}

func oneOf(list models.Value) (test, error) {
	if list.Kind != models.List || len(list.Items) == 0 || len(list.Items) > maxChoices {
		return nil, fmt.Errorf("must be a list of 1 to %d values", maxChoices)
	}
	choices := make([]test, len(list.Items))
	for i, item := range list.Items {
		var err error
		if choices[i], err = equalTo(item); err != nil {
			return nil, fmt.Errorf("item %d %w", i+1, err)
		}
	}
	return func(v models.Value) bool {
		return slices.ContainsFunc(choices, func(equal test) bool { return equal(v) })
	}, nil
}

func exists(operand models.Value) (test, error) {
	if operand.Kind != models.Null && operand.Kind != models.Bool {
		return nil, errors.New("must be true or false, or left out")
	}
	want := operand.Text != "false"
	return func(v models.Value) bool { return (v.Kind != models.Null) == want }, nil
}

func numberTest(accepts func(order int) bool) func(models.Value) (test, error) {
	return func(operand models.Value) (test, error) {
		if operand.Kind != models.Number {
			return nil, errors.New("must be a number")
		}
		if err := checkNumber(operand.Text); err != nil {
			return nil, err
		}
		compare := compareWith(operand.Text)
		return func(v models.Value) bool { return v.Kind == models.Number && accepts(compare(v.Text)) }, nil
	}
}

func textTest(compile func(pattern string) (func(string) bool, error)) func(models.Value) (test, error) {
	return func(pattern models.Value) (test, error) {
		if pattern.Kind != models.Text || utf8.RuneCountInString(pattern.Text) > maxPatternChars {
			return nil, fmt.Errorf("must be a pattern: text of at most %d characters", maxPatternChars)
		}
		matches, err := compile(pattern.Text)
		return func(v models.Value) bool { return v.Kind == models.Text && matches(v.Text) }, err
	}
}

func compileRegex(pattern string) (func(string) bool, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > maxRegexSize {
		return nil, errors.New("is too large once its repetitions are written out")
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return compiled.MatchString, nil
}
