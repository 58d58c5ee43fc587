package event

import (
	"net/http"
	"strings"

	"sluice/models"
)

// checkStructured refuses every CloudEvents mode but the one whose attributes are in the signed body.
func checkStructured(h http.Header) error {
	const binaryPrefix = "ce-"
	for name := range h {
		if len(name) >= len(binaryPrefix) && strings.EqualFold(name[:len(binaryPrefix)], binaryPrefix) {
			return models.Errorf(models.CodeUnsupportedEvent,
				"binary-mode CloudEvents are refused, because ce-* headers are not signed: send %s", cloudEventsType)
		}
	}
	if mediaType(h) != cloudEventsType {
		return models.Errorf(models.CodeUnsupportedEvent, "this endpoint takes one structured CloudEvent, as %s", cloudEventsType)
	}
	return nil
}

func parseCloudEvent(body []byte) (*node, error) {
	root, err := parseJSON(body)
	if err != nil {
		return nil, err
	}
	if root.kind() != models.Object {
		return nil, models.Errorf(models.CodeInvalidEvent, "a CloudEvent must be a JSON object")
	}
	for _, name := range [...]string{"specversion", "id", "source", "type"} {
		if attribute := root.member(name); attribute.kind() != models.Text || !attribute.filled() {
			return nil, models.Errorf(models.CodeInvalidEvent, "a CloudEvent needs %s, as text", name)
		}
	}
	if !strings.HasPrefix(root.member("specversion").value().Text, "1.") {
		return nil, models.Errorf(models.CodeInvalidEvent, "a CloudEvent's specversion must be 1.x")
	}
	return root, nil
}
