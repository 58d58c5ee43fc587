package config

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"sluice/internal/cli/console"
)

// temporalFlags adds flags for the variables of Temporal's own environment configuration. The options
// that its function returns have no HostPort when the server is to run in this process.
func temporalFlags(flags *pflag.FlagSet) func(console.Env) (client.Options, error) {
	values := map[string]*string{}
	for _, f := range []struct{ name, usage string }{
		{"temporal-address", "your Temporal's `host:port`, in place of the in-process server"},
		{"temporal-namespace", "Sluice's own `namespace`, if not default"},
		{"temporal-tls", "true or false; on by itself with an API key or a certificate"},
		{"temporal-tls-client-cert-path", "the client certificate's `file`"},
		{"temporal-tls-client-key-path", "the client key's `file`"},
		{"temporal-tls-server-ca-cert-path", "the `file` of the authority that signed the server's certificate"},
		{"temporal-tls-server-name", "the `name` in the server's certificate, if not its host"},
	} {
		values[upperSnake(f.name)] = flags.String(f.name, "", f.usage)
		console.Bind(flags, f.name, upperSnake(f.name))
	}
	values["TEMPORAL_API_KEY"] = new(string)
	console.Secret(flags, values["TEMPORAL_API_KEY"], "temporal-api-key", "TEMPORAL_API_KEY", "an API `key`, as for Temporal Cloud")

	return func(env console.Env) (client.Options, error) {
		env = maps.Clone(env)
		for name, value := range values {
			env[name] = *value
		}
		address := env["TEMPORAL_ADDRESS"]
		if address == "" {
			return client.Options{Namespace: cmp.Or(env["TEMPORAL_NAMESPACE"], client.DefaultNamespace)}, nil
		}
		if err := checkAddr(address, "temporal:7233"); err != nil {
			return client.Options{}, settings{flags}.blame("temporal-address", err)
		}
		options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{
			EnvLookup: env,
			// A file that the temporal command left in a home folder must not choose a server's namespace or credentials.
			DisableFile: env["TEMPORAL_CONFIG_FILE"] == "" && env["TEMPORAL_PROFILE"] == "",
		})
		if err != nil {
			return options, fmt.Errorf("the TEMPORAL_ settings: %w", err)
		}
		options.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
		return options, nil
	}
}
