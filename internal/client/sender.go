package client

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"time"

	"sluice/signature"
)

// Sender posts signed events to one endpoint.
type Sender struct {
	URL    string
	Secret string
	Signer *signature.Verifier
	// HTTP may be nil.
	HTTP *http.Client
}

// Request returns a signed call. header may be nil.
func (s Sender) Request(ctx context.Context, body []byte, header http.Header) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, header)
	return request, s.Signer.Sign(request.Header, body, time.Now(), s.Secret)
}

// Send signs and posts one call. A refusal is a Response, not an error.
func (s Sender) Send(ctx context.Context, body []byte, header http.Header) (Response, error) {
	request, err := s.Request(ctx, body, header)
	if err != nil {
		return Response{}, err
	}
	return s.Do(request)
}

// Do posts a call that Request made.
func (s Sender) Do(request *http.Request) (Response, error) { return exchange(s.HTTP, request) }
