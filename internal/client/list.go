package client

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
)

// LargestPage is the most items that the server lists at once.
const LargestPage = 500

// Each yields a list's items, newest first, and fetches a page only when the one before is used up.
// The query may be nil.
func Each[T any](ctx context.Context, c Client, path string, query url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		paged := url.Values{"limit": {strconv.Itoa(LargestPage)}}
		maps.Copy(paged, query)
		for {
			page, err := Call[List[T]](ctx, c, http.MethodGet, path+"?"+paged.Encode(), nil)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.NextCursor == nil {
				return
			}
			paged.Set("cursor", *page.NextCursor)
		}
	}
}

// All returns the whole of a list, newest first.
func All[T any](ctx context.Context, c Client, path string, query url.Values) ([]T, error) {
	items := []T{}
	for item, err := range Each[T](ctx, c, path, query) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
