package activities

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"sluice/internal/egress"
	"sluice/internal/placeholder"
	"sluice/models"
	"sluice/signature"
)

const maxResponseBytes = 1 << 20

func callTimeout(s *models.HTTPStep) time.Duration {
	return time.Duration(cmp.Or(s.TimeoutSeconds, 30)) * time.Second
}

// maxAttempts defaults to about two minutes of trying.
func maxAttempts(s *models.HTTPStep) int { return cmp.Or(s.MaxAttempts, 8) }

// CallHTTP makes one attempt at an http step. It is the only place where a step's secrets are in clear.
func (a *Steps) CallHTTP(ctx context.Context, in StepInput) (StepResult, error) {
	defer keepAlive(ctx)()
	s, err := a.admit(ctx, in, func(s models.Step) bool { return s.HTTP != nil })
	if err != nil {
		return StepResult{}, err
	}
	client, err := a.httpClient(ctx, s)
	if err != nil {
		return StepResult{}, err
	}
	request, secrets, err := a.request(ctx, s, in)
	if err != nil {
		return StepResult{}, err
	}

	callCtx, cancel := context.WithTimeout(ctx, callTimeout(s.HTTP))
	defer cancel()
	response, err := client.Do(request.WithContext(callCtx))
	if err != nil {
		return StepResult{}, s.networkFailure(err, secrets)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return StepResult{}, s.statusFailure(response)
	}
	result, err := s.readResponse(response.Body, secrets)
	result.Status = response.StatusCode
	return result, err
}

func (a *Steps) httpClient(ctx context.Context, s step) (*http.Client, error) {
	team, err := a.team(ctx, s)
	if err != nil {
		return nil, err
	}
	allow, err := egress.ParseCIDRs(team.EgressAllow)
	if err != nil {
		return nil, s.failf("the team's egressAllow: %v", err)
	}
	return egress.Client(slices.Concat(a.EgressAllow, allow)), nil
}

// request builds the step's call, and lists the secrets that must not be kept of its answer.
func (a *Steps) request(ctx context.Context, s step, in StepInput) (*http.Request, []string, error) {
	values, err := a.values(ctx, s, in)
	if err != nil {
		return nil, nil, err
	}
	opened, err := a.openSecrets(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	for ref, plain := range opened {
		values.SetText(ref, plain)
	}
	filled, err := values.Request(s.HTTP)
	if err != nil {
		return nil, nil, s.failf("%v", err)
	}

	request, err := http.NewRequestWithContext(ctx, cmp.Or(s.HTTP.Method, http.MethodPost), filled.URL.String(), bytes.NewReader(filled.Body))
	if err != nil {
		return nil, nil, s.failf("url: is not valid with its placeholders filled in")
	}
	request.Header.Set("User-Agent", "Sluice")
	request.Header.Set("Idempotency-Key", s.id())
	if filled.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, filled.Header)
	request.Header.Set(models.DeliveryHeader, s.id())
	if name := s.HTTP.SignWith; name != "" {
		if err := sign(request.Header, filled.Body, opened[placeholder.Ref{Source: placeholder.Secrets, Name: name}]); err != nil {
			return nil, nil, s.failf("signWith: %v", err)
		}
	}

	secrets := slices.Collect(maps.Values(opened))
	if user := filled.URL.User; user != nil {
		// The client sends the pair in base64, where the password alone cannot be recognised.
		password, _ := user.Password()
		secrets = append(secrets, user.Username()+":"+password)
	}
	return request, secrets, nil
}

func sign(header http.Header, body []byte, key string) error {
	signer, err := signature.New(signature.Config{Scheme: signature.AutoSweV1})
	if err != nil {
		return err
	}
	return signer.Sign(header, body, time.Now(), key)
}

// readResponse takes a body that is not JSON as one text. A body that cannot be read fails the step
// only when a later one needs it: the call itself has succeeded.
func (s step) readResponse(from io.Reader, secrets []string) (StepResult, error) {
	body, err := io.ReadAll(io.LimitReader(from, maxResponseBytes+1))
	switch tooLarge := len(body) > maxResponseBytes; {
	case (err != nil || tooLarge) && len(s.named()) == 0:
		return StepResult{}, nil
	case err != nil:
		return StepResult{}, s.networkFailure(err, secrets)
	case tooLarge:
		return StepResult{}, s.failf("the response is over %d MiB", maxResponseBytes>>20)
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if !json.Valid(body) {
		body, _ = json.Marshal(string(body)) // A string always marshals.
	}
	return s.keep(body, secrets...)
}
