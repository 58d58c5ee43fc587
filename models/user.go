package models

import "time"

// PlatformRole is what a user may do across the installation.
type PlatformRole string

// The platform roles.
const (
	RoleAdmin PlatformRole = "ADMIN"
	RoleUser  PlatformRole = "USER"
)

// UserSpec is what an admin sets on a user, the password aside.
type UserSpec struct {
	Email  string       `json:"email" minLength:"3" maxLength:"254"`
	Name   string       `json:"name" maxLength:"200"`
	Role   PlatformRole `json:"role" enum:"ADMIN,USER"`
	Active bool         `json:"active"`
}

// User is a person who can sign in.
type User struct {
	Row
	UserSpec
	PasswordHash string `json:"-"`
	// SessionEpoch is in every session token. Raising it ends all of the user's sessions.
	SessionEpoch int `json:"-"`
}

// APIToken lets a script act as its user. Only the token's hash is kept.
type APIToken struct {
	Row
	UserID    string    `json:"-"`
	Name      string    `json:"name"`
	Hash      string    `json:"-"`
	Last4     string    `json:"last4"`
	ExpiresAt time.Time `json:"expiresAt"`
}
