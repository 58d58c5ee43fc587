package models

import "slices"

// ConnectionSpec is what a lead sets on a repository, the credential aside.
type ConnectionSpec struct {
	Name              string   `json:"name" minLength:"1" maxLength:"200"`
	URL               string   `json:"url" minLength:"1" maxLength:"2000"`
	DefaultBranch     string   `json:"defaultBranch" minLength:"1" maxLength:"250"`
	APIURL            string   `json:"apiUrl" gorm:"column:api_url" maxLength:"2000" doc:"The only place the credential is sent to."`
	Active            bool     `json:"active"`
	SharedWithTeamIDs []string `json:"sharedWithTeamIds" gorm:"column:shared_with_team_ids;serializer:json" maxItems:"500"`
}

// Connection is a repository that runs can act on.
type Connection struct {
	Row
	TeamID string `json:"teamId"`
	ConnectionSpec
	SealedCredential []byte `json:"-"`
	CredentialLast4  string `json:"credentialLast4"`
}

// OpenTo reports whether the team owns the repository or has it shared.
func (c Connection) OpenTo(teamID string) bool {
	return c.TeamID == teamID || slices.Contains(c.SharedWithTeamIDs, teamID)
}

// SealContext binds the sealed credential to this row.
func (c Connection) SealContext() string { return "connection/" + c.ID }
