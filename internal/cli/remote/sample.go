package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"sluice/internal/cli/console"
	"sluice/internal/presets"
	"sluice/models"
)

// callFlags is how send and test are given a call.
type callFlags struct {
	sample  bool
	headers []string
}

func (f *callFlags) declare(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.sample, "sample", false, "use the preset's own sample, with its headers, in place of a file")
	cmd.Flags().StringArrayVarP(&f.headers, "header", "H", nil, "add a `header`, as 'Name: value'")
}

// read returns the call in a file, which may be empty or "-" for standard input.
func (f *callFlags) read(ctx context.Context, con *console.Console, e models.EndpointSpec, file string) ([]byte, http.Header, error) {
	given, err := parseHeaders(f.headers)
	if err != nil {
		return nil, nil, err
	}
	preset, known := presets.Find(e.Preset)
	body, header := []byte(preset.Sample.Body), http.Header{}
	for name, value := range preset.Sample.Headers {
		// The others say what kind of event the sample is, which a file's may not be.
		if f.sample || name == "Content-Type" {
			header.Set(name, value)
		}
	}
	maps.Copy(header, given)

	switch {
	case f.sample && file != "":
		return nil, nil, errors.New("give a file or --sample, but not both")
	case f.sample && !known:
		return nil, nil, errors.New("the endpoint has no preset, so there is no sample: give a file")
	case !f.sample:
		if body, err = readBody(ctx, con, cmp.Or(file, "-")); err != nil {
			return nil, nil, err
		}
	}
	for _, pointer := range e.TypePointer {
		if name, ok := strings.CutPrefix(pointer, "header:"); ok && header.Get(name) == "" {
			con.Notef("This sender puts the event's type in a header: add --header '%s: TYPE'\n", name)
		}
	}
	return body, header, nil
}

// readBody leaves the bytes as they are, unless they are UTF-16, which no sender posts and PowerShell writes.
func readBody(ctx context.Context, con *console.Console, file string) ([]byte, error) {
	body, err := con.Read(ctx, file, models.MaxBodyBytes)
	switch {
	case err != nil:
		return nil, err
	case len(body) == 0:
		return nil, errors.New("the body is empty: give a file, standard input or --sample")
	case !utf8.Valid(body):
		return console.Text(body)
	}
	return body, nil
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if value = strings.TrimSpace(value); !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			// A header can hold a secret, so it is counted and not quoted.
			return nil, fmt.Errorf("--header number %d is not of the form 'Name: value'", i+1)
		}
		header.Add(name, value)
	}
	return header, nil
}

// optional returns the argument at i, if there is one.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
