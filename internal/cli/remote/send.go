package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/client"
	"sluice/internal/presets"
	"sluice/internal/receive"
	"sluice/models"
	"sluice/signature"
)

func sendCommand(con *console.Console) *cobra.Command {
	var (
		call               callFlags
		presetName, secret string
	)
	cmd := &cobra.Command{
		Use:   "send URL [FILE]",
		Short: "Sign an event as a sender would, and post it",
		Long:  "Sign a file or standard input as the preset's sender would, post it to an endpoint, and print the answer.\nA refusal exits 1.",
		Example: `  sluice send --preset alertmanager --secret-file secret.txt --sample "$URL"
  SLUICE_SECRET=… sluice send --preset github -H 'X-GitHub-Event: push' "$URL" push.json`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			preset, ok := presets.Find(presetName)
			switch {
			case !ok:
				return fmt.Errorf("there is no preset %q, only: %s", presetName, strings.Join(presetNames(), ", "))
			case secret == "":
				return errors.New("give the endpoint's secret with --secret, --secret-file or SLUICE_SECRET")
			case !strings.HasPrefix(args[0], "http://") && !strings.HasPrefix(args[0], "https://"):
				return errors.New("the first argument must be the endpoint's URL, starting with http:// or https://")
			}
			signer, err := signature.New(preset.Endpoint.Config)
			if err != nil {
				return err
			}
			body, header, err := call.read(cmd.Context(), con, preset.Endpoint, optional(args, 1))
			if err != nil {
				return err
			}
			response, err := client.Sender{URL: args[0], Secret: secret, Signer: signer}.Send(cmd.Context(), body, header)
			if err != nil {
				return err
			}
			return reportAnswer(con, response)
		},
	}
	cmd.Flags().StringVar(&presetName, "preset", "autoswe", "the sender to sign as, by its preset's `name`")
	console.Secret(cmd.Flags(), &secret, "secret", "SLUICE_SECRET", "the endpoint's `secret`")
	call.declare(cmd)
	// Reading the presets takes longer than most commands do.
	complete(cmd, "preset", func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return oneOf(presetNames())(cmd, args, typed)
	})
	return cmd
}

func presetNames() (names []string) {
	for _, preset := range presets.All() {
		names = append(names, preset.Name)
	}
	return names
}

func reportAnswer(con *console.Console, response client.Response) error {
	if body := bytes.TrimSpace(response.Body); json.Valid(body) {
		if err := con.JSON(json.RawMessage(body)); err != nil {
			return err
		}
	}
	var answer receive.Answer
	err := response.Decode(&answer)
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return fmt.Errorf("refused with %d %s", response.Status, refusal.Code)
	}
	for i, item := range answer.Events {
		if item.Error != nil {
			return fmt.Errorf("item %d of the body was refused with %s", i, item.Error.Code)
		}
	}
	return err
}
