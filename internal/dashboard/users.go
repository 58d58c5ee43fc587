package dashboard

import (
	"fmt"

	"sluice/internal/manage"
	"sluice/models"
)

var passwordHelp = fmt.Sprintf("At least %d characters.", manage.MinPasswordLength)

func userSections(aboutPassword string) []section {
	return []section{{Fields: []field{
		{Name: "email", Label: "Email", Placeholder: "lead@example.com", Half: true},
		{Name: "name", Label: "Name", Half: true},
		{Name: "password", Label: "Password", Kind: password, Help: aboutPassword},
		{Name: "role", Label: "Role", Options: []option{
			{string(models.RoleUser), "User: sees the teams they are in"}, {string(models.RoleAdmin), "Admin: may do everything"},
		}},
		{Name: "active", Label: "Active", Kind: checkbox, Help: "An inactive user cannot sign in or use a token."},
	}}}
}

func (v *visit) users() error {
	list, err := v.Manage.ListUsers(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	return v.show("users", "Users", listed(v, list))
}

func (v *visit) newUser() error {
	return v.edit(editor{
		Title: "New user", Submit: "Create user", Back: "/users", Sections: userSections(passwordHelp),
		current: models.UserSpec{Role: models.RoleUser, Active: true},
		save: func(doc document) error {
			_, err := v.Manage.CreateUser(v.ctx, v.actor, doc.patch())
			return v.saved(err, "/users", "User created. Add them to a team on its Members page.")
		},
	})
}

func (v *visit) editUser() error {
	user, err := v.Manage.GetUser(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	return v.edit(editor{
		Title: user.Email, Submit: "Save", Back: "/users", current: user,
		Delete: "/users/" + user.ID + "/delete", Warning: "This deletes the user with their tokens and memberships.",
		Sections: userSections("Leave it empty to keep it. A new one ends the user's sessions and revokes their tokens."),
		save: func(doc document) error {
			_, err := v.Manage.UpdateUser(v.ctx, v.actor, user.ID, doc.patch())
			return v.saved(err, "/users", "User saved.")
		},
	})
}

func (v *visit) deleteUser() error {
	return v.acted(v.Manage.DeleteUser(v.ctx, v.actor, v.id()), "/users", "User deleted.")
}
