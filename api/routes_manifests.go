package api

import (
	"context"

	"sluice/internal/manage"
)

func (r routes) manifests(m *manage.Service) {
	serve(r, at("GET /teams/{teamId}/export", "Export a team's configuration"),
		func(ctx context.Context, who caller, in *byTeam) (manage.Manifest, error) {
			return m.Export(ctx, who.actor, in.TeamID)
		})
	apply := at("POST /teams/{teamId}/apply", "Apply a team's configuration")
	apply.maxBytes = manage.MaxManifestBytes
	sendToTeam(r, apply, m.Apply)
}
