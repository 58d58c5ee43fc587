package event

import (
	"bytes"

	"sluice/models"
)

// node is one value of a validated body. It does each piece of work on first use and keeps the
// result, which is what keeps a split linear when its items read the same large parent.
// A nil node is a missing value.
type node struct {
	raw []byte

	// An object lists its members once, and keeps those that were asked for.
	members []member
	byKey   map[string]*node

	// A list is scanned only as far as it was asked for: up to offset in raw.
	starts  []uint32
	offset  int
	byIndex map[int]*node

	decoded models.Value
	key     string
	// sent is the text before it was made safe to store. It is empty where that changed nothing.
	sent string
}

// member is where an object's key lies in raw, quotes included. Offsets keep the index of a
// large object about the size of the object itself.
type member struct{ start, end uint32 }

func (n *node) kind() models.Kind {
	if n == nil {
		return models.Null
	}
	if n.raw == nil {
		return n.decoded.Kind
	}
	return models.KindOf(n.raw[0])
}

func (n *node) value() models.Value {
	kind := n.kind()
	switch {
	case kind != models.Text && kind != models.Number && kind != models.Bool:
		return models.Value{Kind: kind}
	case n.decoded.Kind != models.Null:
	case kind == models.Text:
		n.setText(unquote(n.raw))
	default:
		n.decoded = models.Value{Kind: kind, Text: string(n.raw)}
	}
	return n.decoded
}

func (n *node) setText(text, sent string) {
	n.decoded = models.Value{Kind: models.Text, Text: text}
	if sent != text {
		n.sent = sent
	}
}

// original returns a scalar's text as the sender wrote it, NUL and invalid UTF-8 included.
func (n *node) original() string {
	if text := n.value().Text; n.sent == "" {
		return text
	}
	return n.sent
}

// filled reports whether the node is a scalar other than empty text.
func (n *node) filled() bool { return n.value().Text != "" }

func (n *node) name() (Name, bool) {
	if !n.filled() {
		return Name{}, false
	}
	if n.key == "" {
		n.key = KeyOf(n.original())
	}
	return Name{Key: n.key, Text: n.decoded.Text}, true
}

// member returns an object's last member with this key.
func (n *node) member(key string) *node {
	found, seen := n.byKey[key]
	if seen {
		return found
	}
	if n.byKey == nil {
		n.byKey, n.members = map[string]*node{}, listMembers(n.raw)
	}
	for i := len(n.members) - 1; i >= 0 && found == nil; i-- {
		if m := n.members[i]; spells(n.raw[m.start:m.end], key) {
			found = n.child(skipFiller(n.raw, int(m.end)))
		}
	}
	n.byKey[key] = found
	return found
}

// element returns a list's element, or nil past its end.
func (n *node) element(index int) *node {
	if index < 0 || n.count(index+1) <= index {
		return nil
	}
	if n.byIndex == nil {
		n.byIndex = map[int]*node{}
	}
	if n.byIndex[index] == nil {
		n.byIndex[index] = n.child(int(n.starts[index]))
	}
	return n.byIndex[index]
}

// count returns a list's length, looking no further than limit.
func (n *node) count(limit int) int {
	for len(n.starts) < limit {
		n.offset = skipFiller(n.raw, max(n.offset, 1))
		if n.raw[n.offset] == ']' {
			break
		}
		n.starts = append(n.starts, uint32(n.offset))
		n.offset, _ = skipValue(n.raw, n.offset)
	}
	return min(len(n.starts), limit)
}

func (n *node) child(start int) *node {
	end, _ := skipValue(n.raw, start)
	return &node{raw: n.raw[start:end]}
}

func listMembers(object []byte) []member {
	members := make([]member, 0, 16)
	for i := skipFiller(object, 1); object[i] != '}'; {
		end := skipText(object, i)
		members = append(members, member{uint32(i), uint32(end)})
		i, _ = skipValue(object, skipFiller(object, end))
		i = skipFiller(object, i)
	}
	return members
}

// spells reports whether a quoted JSON string is key.
func spells(quoted []byte, key string) bool {
	inner := quoted[1 : len(quoted)-1]
	if len(inner) < len(key) {
		return false
	}
	if bytes.IndexByte(inner, '\\') < 0 {
		return string(inner) == key
	}
	_, sent := unquote(quoted)
	return sent == key
}
