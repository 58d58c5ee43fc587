package manage

import "sluice/internal/store"

// Paging asks for one page of a list, newest first.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
	Cursor string `query:"cursor" maxLength:"100" doc:"The nextCursor of the page before."`
}

func (p Paging) stored() store.Paging { return store.Paging{Limit: p.Limit, Cursor: p.Cursor} }

// List is one page of a list.
type List[T any] struct {
	Items      []T     `json:"items" nullable:"false"`
	NextCursor *string `json:"nextCursor" doc:"Null on the last page."`
	CanManage  bool    `json:"canManage" doc:"Whether the caller may change what is listed."`
}

// listOf shows each row of a page.
func listOf[R, T any](page store.Page[R], canManage bool, show func(R) T) List[T] {
	list := List[T]{Items: each(page.Items, show), CanManage: canManage}
	if page.NextCursor != "" {
		list.NextCursor = &page.NextCursor
	}
	return list
}

func each[R, T any](rows []R, fn func(R) T) []T {
	out := make([]T, len(rows))
	for i, r := range rows {
		out[i] = fn(r)
	}
	return out
}

func asIs[T any](row T) T { return row }

// orEmpty makes an unset list show as [] and not as null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// textOf is the text that p points to, or nothing.
func textOf(p *string) string {
	if p == nil {
		return ""
	}
	return *p
}
