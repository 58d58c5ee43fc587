package dashboard

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// reply is an answer, read as a browser would read it.
type reply struct {
	*httptest.ResponseRecorder
	to *person
}

func (r reply) is(status int) reply {
	r.to.w.t.Helper()
	require.Equal(r.to.w.t, status, r.Code, "%.3000s", r.text(""))
	return r
}

func (r reply) location() string { return r.Header().Get("Location") }

func (r reply) follow() reply {
	r.to.w.t.Helper()
	return r.to.get(r.is(http.StatusSeeOther).location()).is(http.StatusOK)
}

func attribute(n *html.Node, name string) (value string, found bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// element returns the one with the id, or for "" the whole page.
func (r reply) element(id string) *html.Node {
	r.to.w.t.Helper()
	page, err := html.Parse(strings.NewReader(r.Body.String()))
	require.NoError(r.to.w.t, err)
	for n := range page.Descendants() {
		if value, _ := attribute(n, "id"); id != "" && value == id {
			return n
		}
	}
	require.Empty(r.to.w.t, id, "no such element in: %.3000s", textIn(page))
	return page
}

func textIn(n *html.Node) string {
	var all strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			all.WriteString(d.Data)
		}
	}
	return all.String()
}

func (r reply) text(id string) string {
	r.to.w.t.Helper()
	return strings.Join(strings.Fields(textIn(r.element(id))), " ")
}

// values returns what a browser would send for a form.
func (r reply) values(id string) url.Values {
	r.to.w.t.Helper()
	values := url.Values{}
	for n := range r.element(id).Descendants() {
		name, _ := attribute(n, "name")
		value, _ := attribute(n, "value")
		switch kind, _ := attribute(n, "type"); {
		case name == "" || n.Data == "button":
		case kind == "checkbox":
			if _, checked := attribute(n, "checked"); checked {
				values.Add(name, cmp.Or(value, "on"))
			}
		case n.Data == "textarea":
			values.Add(name, strings.ReplaceAll(textIn(n), "\n", "\r\n"))
		case n.Data == "select":
			for option := range n.ChildNodes() {
				if _, selected := attribute(option, "selected"); selected || option == n.FirstChild {
					value, _ = attribute(option, "value")
				}
			}
			values.Add(name, value)
		default:
			values.Add(name, strings.NewReplacer("\r", "", "\n", "").Replace(value))
		}
	}
	return values
}

// submit posts a form as it stands, but for the names and values given in turn.
func (r reply) submit(id string, pairs ...string) reply {
	r.to.w.t.Helper()
	action, _ := attribute(r.element(id), "action")
	return r.to.do(r.to.request(action, set(r.values(id), pairs)))
}
