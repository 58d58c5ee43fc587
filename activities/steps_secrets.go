package activities

import (
	"context"
	"slices"

	"sluice/internal/placeholder"
)

// openSecrets returns the step's secrets. When some of its response is to be kept it also returns the
// other steps', since a server can send back what an earlier call gave it.
func (a *Steps) openSecrets(ctx context.Context, s step) (map[placeholder.Ref]string, error) {
	needed := placeholder.Refs(s.Step)
	wanted := needed
	if len(s.named()) > 0 {
		wanted = placeholder.Refs(s.decision.Plan.Template.Steps[:s.index+1]...)
	}
	secrets := map[placeholder.Ref]string{}
	for _, ref := range wanted {
		if !ref.Sensitive() {
			continue
		}
		plain, err := a.openSecret(ctx, s, ref)
		switch {
		case err == nil:
			secrets[ref] = plain
		case slices.Contains(needed, ref) || FailureType(err) == LedgerUnavailable:
			return nil, err
		}
	}
	return secrets, nil
}

func (a *Steps) openSecret(ctx context.Context, s step, ref placeholder.Ref) (string, error) {
	sealed, sealContext, err := a.sealedSecret(ctx, s, ref)
	if err != nil {
		return "", err
	}
	plain, err := a.Keyring.Open(sealed, sealContext)
	if err != nil {
		return "", s.failf("%s: %v", ref, err)
	}
	return plain, nil
}

func (a *Steps) sealedSecret(ctx context.Context, s step, ref placeholder.Ref) (sealed []byte, sealContext string, err error) {
	if ref != placeholder.Credential {
		row, err := a.Store.TeamSecret(ctx, s.decision.TeamID, ref.Name)
		if err != nil {
			return nil, "", s.loadFailed(ctx, "the team has no secret named "+ref.Name, err)
		}
		return row.Sealed, row.SealContext(), nil
	}
	repository, err := a.repository(ctx, s)
	switch author := s.decision.Plan.Template.TeamID; {
	case err != nil:
		return nil, "", err
	case author != nil && *author != repository.TeamID:
		return nil, "", s.failf("%s is only for global templates and those of the repository's owner", ref)
	case len(repository.SealedCredential) == 0:
		return nil, "", s.failf("the repository has no credential")
	default:
		return repository.SealedCredential, repository.SealContext(), nil
	}
}
