package runs

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"sluice/models"
)

// attributeBytes is under the width of the columns that Temporal keeps keywords in.
const attributeBytes = 200

// attributes are what both workflows can be searched by.
var attributes = map[string]func(models.Decision) string{
	"SluiceTeam":       func(d models.Decision) string { return d.TeamID },
	"SluiceEndpoint":   func(d models.Decision) string { return d.EndpointID },
	"SluiceAutomation": func(d models.Decision) string { return d.AutomationID },
	"SluiceEventType":  func(d models.Decision) string { return d.Facts.Type },
	"SluiceSubject":    func(d models.Decision) string { return d.SubjectKey },
}

func searchAttributes(d models.Decision) temporal.SearchAttributes {
	updates := make([]temporal.SearchAttributeUpdate, 0, len(attributes))
	for name, value := range attributes {
		updates = append(updates, temporal.NewSearchAttributeKeyKeyword(name).ValueSet(cut(value(d), attributeBytes)))
	}
	return temporal.NewSearchAttributes(updates...)
}

// registration remembers whether a namespace has the attributes.
type registration struct {
	mu            sync.Mutex
	known, usable bool
	// retryAt spaces out the tries that Temporal did not answer, each of which holds up starts.
	retryAt time.Time
}

// searchable registers the attributes on a namespace's first use, and reports whether it has them.
func (t *Temporal) searchable(ctx context.Context, ns *namespace) bool {
	r := &ns.attributes
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known || time.Now().Before(r.retryAt) {
		return r.usable
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	switch err := register(ctx, ns); {
	case err == nil:
		r.known, r.usable = true, true
	case refuses(err) && !is[*serviceerror.NamespaceNotFound](err), is[*serviceerror.Unimplemented](err):
		r.known = true
		t.cfg.Logger.WarnContext(ctx, "could not register search attributes: running without them", "namespace", ns.name, "error", err)
	default:
		r.retryAt = time.Now().Add(time.Minute)
	}
	return r.usable
}

// Prepare registers the search attributes in Sluice's namespace, so that the first event does not wait for that.
func (t *Temporal) Prepare(ctx context.Context) { t.searchable(ctx, t.namespace("")) }

func register(ctx context.Context, ns *namespace) error {
	operator := ns.client.OperatorService()
	have, err := operator.ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: ns.name})
	if err != nil {
		return err
	}
	missing := map[string]enums.IndexedValueType{}
	for name := range attributes {
		if _, ok := have.GetCustomAttributes()[name]; !ok {
			missing[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
		}
	}
	if len(missing) == 0 {
		return nil
	}
	_, err = operator.AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: ns.name, SearchAttributes: missing})
	if is[*serviceerror.AlreadyExists](err) {
		return nil
	}
	return err
}
