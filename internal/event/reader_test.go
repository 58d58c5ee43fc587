package event_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/event"
	"sluice/models"
)

const sharedSecret = `"scheme":"shared-secret-header","signatureHeader":"X-Token",`

func TestNewReaderRefuses(t *testing.T) {
	for _, c := range []struct{ settings, field, says string }{
		{`"typePointer":null`, "typePointer", "required"},
		{`"idPointer":"id"`, "idPointer", "starts with a slash"},
		{`"timePointer":"/a~2"`, "timePointer", "~0"},
		{`"timePointer":"/a~"`, "timePointer", "~0"},
		{`"timePointer":"/a\u0000"`, "timePointer", "NUL"},
		{`"scopePointer":"/` + strings.Repeat("x", 500) + `"`, "scopePointer", "500"},
		{`"subjectPointer":["/a","b"]`, "subjectPointer", "part 2"},
		{`"subjectPointer":[` + strings.Repeat(`"/a",`, 10) + `"/a"]`, "subjectPointer", "10 parts"},
		{`"idPointer":"header:X-Delivery"`, "idPointer", "type only"},
		{`"timePointer":"header:Date"`, "timePointer", "type only"},
		{`"typePointer":"header:X-Event"`, "scopePointer", "unsigned header"},
		{`"typePointer":"header:"`, "typePointer", "header's name"},
		{`"typePointer":"header:x-autoswe-signature"`, "typePointer", "never recorded"},
		{sharedSecret + `"idPointer":"header:x-token"`, "idPointer", "never recorded"},
		{`"splitPointer":"header:X"`, "splitPointer", "starts with a slash"},
		{`"splitPointer":"/alerts"`, "idPointer", "reach into the item"},
		{`"splitPointer":"/alerts","idPointer":"/alerts2/0/id"`, "idPointer", "reach into the item"},
		{`"splitPointer":"/alerts","idPointer":null,"scopePointer":"/alerts/1/x"`, "scopePointer", "always missing"},
		{`"scheme":"none"`, "scheme", "must be"},
	} {
		t.Run(c.settings, func(t *testing.T) {
			_, err := event.NewReader(endpoint(t, c.settings))
			var invalid *models.Error
			require.ErrorAs(t, err, &invalid)
			require.Contains(t, invalid.Fields[c.field], c.says)
		})
	}
}

func TestAuthenticatedHeadersGiveAnyField(t *testing.T) {
	for _, scheme := range []string{sharedSecret, `"scheme":"standard-webhooks",`} {
		r := reader(t, scheme+`"idPointer":"header:webhook-id"`)
		ev := readOne(t, r, headers("Webhook-Id", "msg\xff"), `{"type":"t"}`)
		require.Equal(t, event.Name{Key: sum("msg\xff"), Text: "msg\uFFFD"}, ev.ID)
	}
}
