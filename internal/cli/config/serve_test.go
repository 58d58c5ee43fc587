package config

import (
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"sluice/internal/cli/console"
	"sluice/internal/server"
)

func load(t *testing.T, args []string, env ...string) (Serve, error) {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	check := ServeFlags(flags)
	require.NoError(t, flags.Parse(args))
	con := console.New(env, nil, io.Discard, io.Discard)
	if err := con.Resolve(flags); err != nil {
		return Serve{}, err
	}
	return check(con)
}

func TestTheManualListsEverySetting(t *testing.T) {
	page, err := os.ReadFile("../../../docs/configuration.md")
	require.NoError(t, err)
	var listed, declared []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)`( †)? \\| `--([\\w-]+)` \\| (?:`([^`]+)` \\|)?").FindAllStringSubmatch(string(page), -1) {
		listed = append(listed, row[1]+" "+row[3]+" "+row[4])
		if row[2] != "" {
			listed = append(listed, row[1]+"_FILE "+row[3]+"-file ")
		}
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	ServeFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) {
		declared = append(declared, console.Variable(flag)+" "+flag.Name+" "+flag.DefValue)
	})
	require.ElementsMatch(t, declared, listed)
}

func TestFlagsBeatVariables(t *testing.T) {
	cfg, err := load(t, []string{"--rate-per-minute=0"},
		"SLUICE_RATE_PER_MINUTE=5", "SLUICE_ROLES=receiver, worker", "SLUICE_EGRESS_ALLOW=10.0.0.0/8, 127.0.0.1,", "SLUICE_ADDR=")
	require.NoError(t, err)
	require.Zero(t, cfg.Server.RatePerMinute)
	require.Equal(t, server.Roles{Receiver: true, Worker: true}, cfg.Server.Roles)
	require.Equal(t, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("127.0.0.1/32")}, cfg.Server.EgressAllow)
	require.Equal(t, DefaultAddr, cfg.Addr)
	require.Equal(t, 90*Day, cfg.Server.Retention)
}

func TestEveryBadSettingIsNamedAtOnce(t *testing.T) {
	bad := []string{
		"SLUICE_ADDR=8080", "SLUICE_PUBLIC_URL=https://user:hunter2@example.com", "SLUICE_MASTER_KEY=hunter2", "SLUICE_MASTER_KEY_PREVIOUS=hunter2",
		"SLUICE_ROLES=sender", "SLUICE_RATE_PER_MINUTE=-1", "SLUICE_TRUSTED_PROXIES=proxy", "SLUICE_EGRESS_ALLOW=10/8",
		"SLUICE_DECISION_RETENTION_DAYS=6", "SLUICE_LOG_LEVEL=loud", "SLUICE_LOG_FORMAT=xml", "SLUICE_TEMPORAL_PORT=65536",
		"SLUICE_TEMPORAL_UI_PORT=-1", "SLUICE_TEMPORAL_UI_URL=temporal", "TEMPORAL_ADDRESS=http://temporal:7233",
	}
	_, err := load(t, nil, bad...)
	for _, setting := range bad {
		name, _, _ := strings.Cut(setting, "=")
		require.ErrorContains(t, err, name+" (--")
	}
	require.NotContains(t, err.Error(), "hunter2")

	_, err = load(t, nil, "SLUICE_RATE_PER_MINUTE=many")
	require.EqualError(t, err, `SLUICE_RATE_PER_MINUTE (--rate-per-minute): "many" is not a valid int`)
}

func TestTemporalsFileIsReadOnlyOnRequest(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	dir, err := os.UserConfigDir()
	require.NoError(t, err)
	path := filepath.Join(dir, "temporalio", "temporal.toml")
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("[profile.default]\naddress = \"stray.invalid:7233\"\nnamespace = \"stray\"\n"), 0o600))

	cfg, err := load(t, nil, "TEMPORAL_CONFIG_FILE="+path)
	require.NoError(t, err)
	require.True(t, cfg.InProcess())
	require.Equal(t, "default", cfg.Server.Temporal.Namespace)

	cfg, err = load(t, []string{"--temporal-address=mine.invalid:7233"}, "TEMPORAL_API_KEY=key")
	require.NoError(t, err)
	require.Equal(t, "mine.invalid:7233", cfg.Server.Temporal.HostPort)
	require.Equal(t, "default", cfg.Server.Temporal.Namespace)
	require.NotNil(t, cfg.Server.Temporal.Credentials)

	cfg, err = load(t, nil, "TEMPORAL_ADDRESS=mine.invalid:7233", "TEMPORAL_PROFILE=default")
	require.NoError(t, err)
	require.Equal(t, "mine.invalid:7233", cfg.Server.Temporal.HostPort)
	require.Equal(t, "stray", cfg.Server.Temporal.Namespace)
}
