package console

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"sluice/models"
)

func TestTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "é\x1b[2J\r\n\t\x7f\u009b\u202e"
	const spelled = `é\x1b[2J\r\n\t\x7f\u009b\u202e`
	type named string
	var out strings.Builder
	con := New(nil, nil, &out, &out)

	con.Printf("%s %s %d\n", hostile, named(hostile), 1)
	require.Equal(t, spelled+" "+spelled+" 1\n", out.String())

	out.Reset()
	require.NoError(t, con.Table([][]string{{hostile, ""}}))
	require.Equal(t, spelled+"  -\n", out.String())

	out.Reset()
	require.NoError(t, con.JSON(hostile))
	require.False(t, strings.ContainsFunc(strings.TrimSuffix(out.String(), "\n"), models.Disrupts))
	var back string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	require.Equal(t, hostile, back)
}

func TestASecretComesFromOnePlace(t *testing.T) {
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "secret")
		require.NoError(t, WritePrivate(path, []byte(text)))
		return path
	}
	for name, c := range map[string]struct {
		args, env     []string
		want, wantErr string
	}{
		"variable":               {env: []string{"KEY=a=b"}, want: "a=b"},
		"flag beats variable":    {args: []string{"--key=flag"}, env: []string{"KEY_FILE=missing"}, want: "flag"},
		"file beats variable":    {args: []string{"--key-file", file("file\n")}, env: []string{"KEY=a"}, want: "file"},
		"empty is unset":         {env: []string{"KEY=", "KEY_FILE=" + file("\ufefffile\r\n")}, want: "file"},
		"written by PowerShell":  {env: []string{"KEY_FILE=" + file("\xff\xfea\x00\r\x00\n\x00")}, want: "a"},
		"both":                   {env: []string{"KEY=a", "KEY_FILE=b"}, wantErr: "set KEY (--key) or KEY_FILE (--key-file), not both"},
		"empty file":             {env: []string{"KEY_FILE=" + file("\n")}, wantErr: "is empty"},
		"missing file":           {env: []string{"KEY_FILE=missing"}, wantErr: "KEY_FILE (--key-file): open missing"},
		"a file that is too big": {env: []string{"KEY_FILE=" + file(strings.Repeat("a", 1<<17))}, wantErr: "over the limit of 64 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			var key string
			flags := pflag.NewFlagSet("", pflag.ContinueOnError)
			Secret(flags, &key, "key", "KEY", "")
			require.NoError(t, flags.Parse(c.args))
			err := New(c.env, nil, nil, nil).Resolve(flags)
			if c.wantErr != "" {
				require.ErrorContains(t, err, c.wantErr)
				return
			}
			require.NoError(t, err)
			require.Equal(t, c.want, key)
		})
	}
}

func TestWritePrivateReplacesAnOpenFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "token")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o644))
	require.NoError(t, WritePrivate(path, []byte("new")))

	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	info, err := entries[0].Info()
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
}
