package remote

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/client"
	"sluice/internal/manage"
	"sluice/models"
)

// kind is a list on the server whose items people refer to by name or by id.
type kind[T interface{ Base() models.Row }] struct {
	noun string
	path func(*session) string
	name func(T) string
}

var (
	teams = kind[manage.Team]{
		"team", func(*session) string { return "/teams" }, func(t manage.Team) string { return t.Name },
	}
	endpoints = kind[manage.Endpoint]{
		"endpoint", func(s *session) string { return s.path("/event-endpoints") }, func(e manage.Endpoint) string { return e.Name },
	}
	automations = kind[models.Automation]{
		"automation", func(s *session) string { return s.path("/automations") }, func(a models.Automation) string { return a.Name },
	}
	templates = kind[manage.Template]{
		"template", func(*session) string { return "/templates" }, func(t manage.Template) string { return t.Name },
	}
)

// all returns the list oldest first.
func (k kind[T]) all(ctx context.Context, s *session) ([]T, error) {
	items, err := client.All[T](ctx, s.api, k.path(s), nil)
	slices.Reverse(items)
	return items, err
}

func (k kind[T]) find(ctx context.Context, s *session, nameOrID string) (T, error) {
	all, err := k.all(ctx, s)
	if err != nil {
		return *new(T), err
	}
	var matches []T
	var ids []string
	for _, item := range all {
		if item.Base().ID == nameOrID {
			return item, nil
		}
		if manage.NameKey(k.name(item)) == manage.NameKey(nameOrID) {
			matches, ids = append(matches, item), append(ids, item.Base().ID)
		}
	}
	switch len(matches) {
	case 0:
		return *new(T), fmt.Errorf("there is no %s %q, only: %s", k.noun, nameOrID, k.listed(all))
	case 1:
		return matches[0], nil
	}
	return *new(T), fmt.Errorf("more than one %s is named %q, so give its id: %s", k.noun, nameOrID, strings.Join(ids, ", "))
}

// id takes an id as it is, since the decisions of something deleted are still listed under it. Empty stays empty.
func (k kind[T]) id(ctx context.Context, s *session, nameOrID string) (string, error) {
	if nameOrID == "" || uuid.Validate(nameOrID) == nil {
		return nameOrID, nil
	}
	item, err := k.find(ctx, s, nameOrID)
	return item.Base().ID, err
}

// listed names the first few items, for a message.
func (k kind[T]) listed(items []T) string {
	const few = 10
	var names []string
	for _, item := range items[:min(len(items), few)] {
		names = append(names, strconv.Quote(k.name(item)))
	}
	if len(items) > few {
		names = append(names, fmt.Sprintf("and %d more", len(items)-few))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// names maps ids to names.
func (k kind[T]) names(ctx context.Context, s *session) (map[string]string, error) {
	all, err := k.all(ctx, s)
	names := make(map[string]string, len(all))
	for _, item := range all {
		names[item.Base().ID] = k.name(item)
	}
	return names, err
}

// offer completes a name from the server. A shell has nowhere to show a failure, so one offers nothing.
func offer[T interface{ Base() models.Row }](s *session, k kind[T]) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
		defer cancel()
		if s.Resolve(cmd.Flags()) == nil && s.connect() == nil && (k.noun == teams.noun || s.chooseTeam(ctx) == nil) {
			all, _ := k.all(ctx, s)
			for _, item := range all {
				choices = append(choices, console.Safe(k.name(item)))
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

func oneOf[T ~string](values []T) cobra.CompletionFunc {
	choices := make([]cobra.Completion, len(values))
	for i, value := range values {
		choices[i] = string(value)
	}
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func complete(cmd *cobra.Command, flag string, with cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, with); err != nil {
		panic(err) // The flag is not declared, which fails every command.
	}
}
