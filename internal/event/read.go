package event

import (
	"net/http"
	"strconv"
	"strings"

	"sluice/models"
)

const (
	// MaxItems is how many events one call may be split into.
	MaxItems = 5000
	// MaxTypeChars is the length of the longest type.
	MaxTypeChars = 256
)

// Batch is what one call holds.
type Batch struct {
	// Split means the endpoint splits its calls. Otherwise there is exactly one item, and it is readable.
	Split bool
	// Handshake means the call only asks to have Challenge sent back. It has no items.
	Handshake bool
	Challenge string
	Items     []Item
}

// Item is one event of a call, or why it cannot be read.
type Item struct {
	Event *Event
	Err   *models.Error
}

// Read turns a verified call into events. body is the bytes that were signed, and defaultType is
// the type of an event that names none, or "" to refuse one. Its errors are [*models.Error] and
// never quote the call.
func (r *Reader) Read(h http.Header, body []byte, defaultType string) (Batch, error) {
	if r.format == models.FormatCloudEvents {
		if err := checkStructured(h); err != nil {
			return Batch{}, err
		}
	}
	plain, err := inflate(h, body, r.maxBytes)
	if err != nil {
		return Batch{}, err
	}
	return r.read(&call{headers: h, body: body}, plain, defaultType)
}

// ReadSample reads a body that a person pasted. It is never compressed, counts as structured on a
// CloudEvents endpoint, and comes by the hook door when the endpoint has one.
func (r *Reader) ReadSample(h http.Header, body []byte) (Batch, error) {
	if len(body) > r.maxBytes {
		return Batch{}, models.Errorf(models.CodeTooLarge, "the body is over the endpoint's limit of %d bytes", r.maxBytes)
	}
	return r.read(&call{headers: h, body: body}, body, r.flowName)
}

func (r *Reader) read(c *call, plain []byte, defaultType string) (batch Batch, err error) {
	if r.format == models.FormatCloudEvents {
		c.root, err = parseCloudEvent(plain)
	} else {
		c.root, err = parseBody(c.headers, plain)
	}
	switch {
	case err != nil:
		return Batch{}, err
	case r.handshake == models.HandshakeSlack && c.root.kind() == models.Object &&
		c.root.member("type").value().Text == "url_verification":
		return Batch{Handshake: true, Challenge: c.root.member("challenge").value().Text}, nil
	case r.split != nil:
		return r.readItems(c, defaultType)
	}
	item := r.identify(&Event{call: c}, 0, defaultType)
	if item.Err != nil {
		return Batch{}, item.Err
	}
	return Batch{Items: []Item{item}}, nil
}

func (r *Reader) readItems(c *call, defaultType string) (Batch, error) {
	list := (&Event{call: c}).find(*r.split)
	if list.kind() != models.List {
		return Batch{}, models.Errorf(models.CodeInvalidEvent, "the body has no array at %q", r.split)
	}
	count := list.count(MaxItems + 1)
	if count > MaxItems {
		return Batch{}, models.Errorf(models.CodeTooLarge, "the array at %q has more than %d items", r.split, MaxItems)
	}
	c.split = list
	items := make([]Item, count)
	for i := range items {
		items[i] = r.identify(&Event{call: c, item: list.element(i)}, i, defaultType)
	}
	return Batch{Split: true, Items: items}, nil
}

// identify fills in the event's own fields.
func (r *Reader) identify(e *Event, index int, defaultType string) Item {
	var sentType string
	if e.Type, sentType = e.join(r.eventType, "."); e.Type == "" {
		e.Type, sentType = defaultType, defaultType
	}
	switch {
	case e.Type == "":
		return Item{Err: models.Errorf(models.CodeTypeMissing, "the event has no type where the endpoint looks for it: %q", r.eventType)}
	case models.CutText(e.Type, MaxTypeChars) != e.Type:
		return Item{Err: models.Errorf(models.CodeTypeMissing, "the event's type is longer than %d characters", MaxTypeChars)}
	}
	var ok bool
	if e.ID, ok = e.Name(r.id); !ok {
		key := e.call.digest()
		if e.item != nil {
			key = digest([]byte(key + " " + strconv.Itoa(index)))
		}
		e.ID = Name{Key: key, Text: key}
	}
	if e.Subject, ok = e.Name(r.subject); !ok {
		e.Subject = e.ID
	}
	if e.Scope, ok = e.Name(r.scope); !ok {
		e.Scope = Name{Key: KeyOf(sentType), Text: e.Type}
	}
	e.Time, _ = e.join(r.time, " ")
	return Item{Event: e}
}

// call is what the events of one batch share.
type call struct {
	headers http.Header
	// body is as it was signed, so no header that a replay could edit changes its digest.
	body        []byte
	root, split *node

	bodyDigest  string
	headerNodes map[string]*node
}

func (c *call) digest() string {
	if c.bodyDigest == "" {
		c.bodyDigest = digest(c.body)
	}
	return c.bodyDigest
}

func (c *call) header(name string) *node {
	n := c.headerNodes[name]
	if values := c.headers[name]; n == nil && len(values) > 0 {
		sent := strings.Join(values, ", ")
		n = &node{}
		n.setText(repaired(sent), sent)
		if c.headerNodes == nil {
			c.headerNodes = map[string]*node{}
		}
		c.headerNodes[name] = n
	}
	return n
}
