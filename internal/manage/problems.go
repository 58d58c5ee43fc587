package manage

import (
	"errors"

	"sluice/internal/store"
	"sluice/models"
)

func notFound(what string) error {
	return models.Errorf(models.CodeNotFound, "there is no such %s", what)
}

// missing turns the store's ErrNotFound into the caller's.
func missing(what string, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return notFound(what)
	}
	return err
}

// badReference turns the store's ErrNotFound into a problem with the field that named the row.
func badReference(field, message string, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return models.Invalid(field, "%s", message)
	}
	return err
}

func conflict(format string, args ...any) error {
	return models.Errorf(models.CodeConflict, format, args...)
}

// taken is a conflict that a form can show beside its field.
func taken(field, message string) error {
	return &models.Error{Code: models.CodeConflict, Message: message, Fields: map[string]string{field: message}}
}

// allProblems joins the fields that several checks refused into one error. An error of any other kind wins.
func allProblems(errs ...error) error {
	problems := models.Problems{}
	for _, err := range errs {
		if err == nil {
			continue
		}
		coded, ok := errors.AsType[*models.Error](err)
		if !ok || coded.Code != models.CodeInvalidRequest || len(coded.Fields) == 0 {
			return err
		}
		for field, problem := range coded.Fields {
			problems.Addf(field, "%s", problem)
		}
	}
	return problems.Err()
}
