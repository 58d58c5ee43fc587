package client

import (
	"errors"

	"sluice/models"
)

// CheckBaseURL refuses a URL that paths cannot be added to. The error does not quote it: it could hold a password.
func CheckBaseURL(text string) error {
	if !models.IsBaseURL(text) {
		return errors.New("must be an http or https URL with no user or query, such as https://sluice.example.com")
	}
	return nil
}
