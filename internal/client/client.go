// Package client calls a Sluice server: the admin API as a user, and a receiver as a sender.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"sluice/models"
)

// Client calls the admin API.
type Client struct {
	// URL is the server's base, such as http://127.0.0.1:8080.
	URL   string
	Token string
	// HTTP may be nil.
	HTTP *http.Client
}

// List is one page of a list.
type List[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"nextCursor"`
	CanManage  bool    `json:"canManage"`
}

// Login returns a Client with a session for the user.
func Login(ctx context.Context, url, email, password string) (Client, error) {
	c := Client{URL: url}
	session, err := Call[struct{ Token string }](ctx, c, http.MethodPost, "/auth/login", map[string]string{"email": email, "password": password})
	c.Token = session.Token
	return c, err
}

// Call sends body, unless it is nil, as JSON to a path under /api/v1. A refusal is a *models.Error.
func Call[T any](ctx context.Context, c Client, method, path string, body any) (answer T, err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return answer, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+"/api/v1"+path, bytes.NewReader(payload))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := exchange(c.HTTP, request)
	if err == nil {
		err = response.Decode(&answer)
	}
	return answer, err
}

// Response is an answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// direct follows no redirect. Sluice sends none, and following one would turn a POST into a GET or
// take a secret to another host. Its timeout is longer than a server takes over any answer.
var direct = &http.Client{
	Timeout:       3 * time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func exchange(via *http.Client, request *http.Request) (Response, error) {
	if via == nil {
		via = direct
	}
	response, err := via.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return Response{Status: response.StatusCode, Header: response.Header, Body: body}, err
}

// Decode reads a success into answer, and returns a refusal as a *models.Error.
func (r Response) Decode(answer any) error {
	switch {
	case r.Status == http.StatusNoContent:
		return nil
	case r.Status/100 == 2:
		if json.Valid(r.Body) {
			return json.Unmarshal(r.Body, answer)
		}
	case r.Status/100 == 3:
		return fmt.Errorf("the answer (HTTP %d) redirects to %q: check the URL", r.Status, r.Header.Get("Location"))
	default:
		var refusal struct{ Error *models.Error }
		if json.Unmarshal(r.Body, &refusal) == nil && refusal.Error != nil {
			return refusal.Error
		}
	}
	return fmt.Errorf("the answer (HTTP %d) is not one that Sluice gives: check the URL", r.Status)
}
