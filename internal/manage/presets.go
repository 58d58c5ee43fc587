package manage

import (
	"cmp"
	"context"
	"slices"

	"sluice/internal/presets"
	"sluice/internal/store"
	"sluice/models"
)

// ListPresets lists the presets, for anyone who is signed in. The cursor is the name of a page's first preset.
func (*Service) ListPresets(_ context.Context, _ Actor, p Paging) (List[presets.Preset], error) {
	all := presets.All()
	from := slices.IndexFunc(all, func(preset presets.Preset) bool { return p.Cursor == "" || preset.Name == p.Cursor })
	if from < 0 {
		return List[presets.Preset]{}, models.Invalid("cursor", "is not a nextCursor that this list gave")
	}
	page := store.Page[presets.Preset]{Items: all[from:]}
	if limit := cmp.Or(max(p.Limit, 0), store.DefaultLimit); limit < len(page.Items) {
		page.Items, page.NextCursor = page.Items[:limit], page.Items[limit].Name
	}
	return listOf(page, false, showPreset), nil
}

// showPreset names the preset's endpoint, so that it can be posted as it is.
func showPreset(preset presets.Preset) presets.Preset {
	preset.Endpoint.Name = preset.Name
	return preset
}
