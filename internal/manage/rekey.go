package manage

import (
	"context"
	"fmt"

	"sluice/internal/store"
)

// sealedValue is one stored secret, and how to write its row back.
type sealedValue struct {
	bytes   *[]byte
	context string
	save    func() error
}

// CheckKey returns an error unless the keyring opens every stored secret.
func (s *Service) CheckKey(ctx context.Context) error {
	values, err := sealedValues(ctx, s.store)
	if err != nil {
		return err
	}
	for _, v := range values {
		if _, err := s.keys.Open(*v.bytes, v.context); err != nil {
			return fmt.Errorf("%s: %w", v.context, err)
		}
	}
	return nil
}

// Rekey seals every stored secret under the current master key, all or none, and returns how many there are.
func (s *Service) Rekey(ctx context.Context) (int, error) {
	var done struct {
		Secrets int `json:"secrets"`
	}
	err := s.asOperator(ctx, func(c *change) error {
		values, err := sealedValues(ctx, c.db)
		if err != nil {
			return err
		}
		for _, v := range values {
			plain, err := s.keys.Open(*v.bytes, v.context)
			if err != nil {
				return fmt.Errorf("%s: %w", v.context, err)
			}
			*v.bytes = s.keys.Seal(plain, v.context)
			if err := v.save(); err != nil {
				return err
			}
		}
		done.Secrets = len(values)
		return c.audit(ctx, actionRotate, subject{entity: entityMasterKey, details: done})
	})
	return done.Secrets, err
}

// sealedValues is the one list of where secrets are stored.
func sealedValues(ctx context.Context, db *store.Store) ([]sealedValue, error) {
	var values []sealedValue
	add := func(bytes *[]byte, context string, save func() error) {
		if len(*bytes) > 0 {
			values = append(values, sealedValue{bytes, context, save})
		}
	}

	endpoints, err := db.EveryEndpoint(ctx)
	if err != nil {
		return nil, err
	}
	for _, e := range endpoints {
		save := func() error { return db.UpdateEndpoint(ctx, &e) }
		add(&e.SealedSecret, e.SealContext(), save)
		add(&e.SealedPrevious, e.SealContext(), save)
	}

	connections, err := db.EveryConnection(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range connections {
		add(&c.SealedCredential, c.SealContext(), func() error { return db.UpdateConnection(ctx, &c) })
	}

	secrets, err := db.EveryTeamSecret(ctx)
	for _, t := range secrets {
		add(&t.Sealed, t.SealContext(), func() error { return db.UpdateTeamSecret(ctx, &t) })
	}
	return values, err
}
