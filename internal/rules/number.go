package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"sluice/models"
)

const (
	// maxExponent bounds the numbers in conditions, schemas and payloads. Exact arithmetic on
	// 1e999999999 would take gigabytes.
	maxExponent = 1000
	// farExponent puts any recorded number beyond every number that passes checkNumber.
	farExponent = maxExponent + 3*models.MaxValueChars
)

func checkNumber(number string) error {
	_, exponent := splitExponent(number)
	if len(number) > models.MaxValueChars || exponent > maxExponent || exponent < -maxExponent {
		return fmt.Errorf("must be a number of at most %d digits, with an exponent within ±%d", models.MaxValueChars, maxExponent)
	}
	return nil
}

// compareWith returns the exact order of a recorded number against one that passed checkNumber.
func compareWith(operand string) func(number string) int {
	decimal := parseDecimal(operand)
	integer, isInteger := parseInteger(operand)
	return func(number string) int {
		if n, ok := parseInteger(number); ok && isInteger {
			return cmp.Compare(n, integer)
		}
		return parseDecimal(number).Cmp(decimal)
	}
}

func parseInteger(number string) (int64, bool) {
	// ParseInt allocates its error, so it is not asked about what it would refuse.
	if len(number) > 18 || strings.ContainsFunc(number, func(r rune) bool { return r == '.' || r > '9' }) {
		return 0, false
	}
	n, err := strconv.ParseInt(number, 10, 64)
	return n, err == nil
}

func parseDecimal(number string) *apd.Decimal {
	mantissa, exponent := splitExponent(number)
	decimal := new(apd.Decimal)
	// A JSON number without its exponent, and of a length that can be recorded, always parses.
	_, _, _ = decimal.SetString(mantissa)
	decimal.Exponent += int32(exponent)
	return decimal
}

// splitExponent returns an exponent no further out than farExponent.
func splitExponent(number string) (mantissa string, exponent int) {
	at := strings.IndexAny(number, "eE")
	if at < 0 {
		return number, 0
	}
	// Out of range, Atoi returns the nearest int.
	exponent, _ = strconv.Atoi(number[at+1:])
	return number[:at], min(max(exponent, -farExponent), farExponent)
}
