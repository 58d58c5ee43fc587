package client

import (
	"errors"
	"net/url"
	"strings"
)

// CheckBaseURL refuses a URL that paths cannot be added to. The error does not quote it: it could hold a password.
func CheckBaseURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return errors.New("must be an http or https URL with no user or query, such as https://sluice.example.com")
	}
	return nil
}
