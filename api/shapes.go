package api

import (
	"context"

	"sluice/internal/manage"
)

// The use cases come in a few shapes. Each function here serves one shape, so a route is one line.

type (
	byID struct {
		ID string `path:"id"`
	}
	byTeam struct {
		TeamID string `path:"teamId"`
	}
	byTeamAndID struct {
		TeamID string `path:"teamId"`
		ID     string `path:"id"`
	}
	teamPage struct {
		TeamID string `path:"teamId"`
		manage.Paging
	}
	body[T any] struct {
		Body manage.Patch[T]
	}
	bodyByID[T any] struct {
		ID   string `path:"id"`
		Body manage.Patch[T]
	}
	bodyByTeam[T any] struct {
		TeamID string `path:"teamId"`
		Body   manage.Patch[T]
	}
	bodyByTeamAndID[T any] struct {
		TeamID string `path:"teamId"`
		ID     string `path:"id"`
		Body   manage.Patch[T]
	}
)

type actor = manage.Actor

func list[O any](r routes, o op, use func(context.Context, actor, manage.Paging) (O, error)) {
	serve(r, o, func(ctx context.Context, who caller, in *manage.Paging) (O, error) { return use(ctx, who.actor, *in) })
}

func get[O any](r routes, o op, use func(context.Context, actor, string) (O, error)) {
	serve(r, o, func(ctx context.Context, who caller, in *byID) (O, error) { return use(ctx, who.actor, in.ID) })
}

func create[T, O any](r routes, o op, use func(context.Context, actor, manage.Patch[T]) (O, error)) {
	serve(r, o.creating(), func(ctx context.Context, who caller, in *body[T]) (O, error) { return use(ctx, who.actor, in.Body) })
}

func update[T, O any](r routes, o op, use func(context.Context, actor, string, manage.Patch[T]) (O, error)) {
	serve(r, o, func(ctx context.Context, who caller, in *bodyByID[T]) (O, error) {
		return use(ctx, who.actor, in.ID, in.Body)
	})
}

func remove(r routes, o op, use func(context.Context, actor, string) error) {
	serveEmpty(r, o, func(ctx context.Context, who caller, in *byID) error { return use(ctx, who.actor, in.ID) })
}

func listInTeam[O any](r routes, o op, use func(context.Context, actor, string, manage.Paging) (O, error)) {
	serve(r, o, func(ctx context.Context, who caller, in *teamPage) (O, error) {
		return use(ctx, who.actor, in.TeamID, in.Paging)
	})
}

// sendToTeam serves a body that is addressed to a team.
func sendToTeam[T, O any](r routes, o op, use func(context.Context, actor, string, manage.Patch[T]) (O, error)) {
	serve(r, o, func(ctx context.Context, who caller, in *bodyByTeam[T]) (O, error) {
		return use(ctx, who.actor, in.TeamID, in.Body)
	})
}

// onTeamItem serves a request without a body that is addressed to something of a team's.
func onTeamItem[O any](r routes, o op, use func(context.Context, actor, string, string) (O, error)) {
	serve(r, o, func(ctx context.Context, who caller, in *byTeamAndID) (O, error) {
		return use(ctx, who.actor, in.TeamID, in.ID)
	})
}

// sendToTeamItem serves a body that is addressed to something of a team's.
func sendToTeamItem[T, O any](r routes, o op, use func(context.Context, actor, string, string, manage.Patch[T]) (O, error)) {
	serve(r, o, func(ctx context.Context, who caller, in *bodyByTeamAndID[T]) (O, error) {
		return use(ctx, who.actor, in.TeamID, in.ID, in.Body)
	})
}

func removeTeamItem(r routes, o op, use func(context.Context, actor, string, string) error) {
	serveEmpty(r, o, func(ctx context.Context, who caller, in *byTeamAndID) error {
		return use(ctx, who.actor, in.TeamID, in.ID)
	})
}
