package remote

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"sluice/internal/cli/console"
	"sluice/internal/manage"
)

func testCommand(con *console.Console) *cobra.Command {
	var call callFlags
	cmd := &cobra.Command{
		Use:   "test AUTOMATION [FILE]",
		Short: "Ask whether a sample would fire an automation",
		Long: `Ask whether a file or standard input would fire an automation, and exit 1 if not. Nothing is
recorded or started. No guard is asked, so a cooldown or a budget could still hold a real event back.`,
		Example: `  sluice test 'Deploy main' -H 'X-GitHub-Event: push' push.json`,
		Args:    cobra.RangeArgs(1, 2),
	}
	s := inTeam(con, cmd, func(ctx context.Context, s *session, args []string) error {
		automation, err := automations.find(ctx, s, args[0])
		if err != nil {
			return err
		}
		endpoint, err := get[manage.Endpoint](ctx, s, "/event-endpoints/"+automation.Filters.EndpointID)
		if err != nil {
			return err
		}
		body, header, err := call.read(ctx, con, endpoint.EndpointSpec, optional(args, 1))
		if err != nil {
			return err
		}
		trial := manage.Trial{AutomationID: automation.ID, Sample: string(body), Headers: map[string]string{}}
		for name := range header {
			trial.Headers[name] = header.Get(name)
		}
		result, err := post[manage.TrialResult](ctx, s, "/automations/test", trial)
		if err != nil {
			return err
		}
		if !automation.Enabled || !endpoint.Enabled {
			s.Notef("The automation or its endpoint is off. This is what would happen with both on.\n")
		}
		return errors.Join(s.reportTrial(result), verdict(result))
	})
	s.offerJSON(cmd)
	call.declare(cmd)
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return offer(s, automations)(cmd, args, typed)
	}
	return cmd
}

func (s *session) reportTrial(result manage.TrialResult) error {
	if s.asJSON {
		return s.JSON(result)
	}
	var rows [][]string
	if result.Item != nil {
		rows = append(rows, []string{"Item", strconv.Itoa(*result.Item)})
	}
	if result.Facts != nil {
		rows = append(rows, factRows(*result.Facts)...)
	}
	err := s.details(rows)
	if result.WouldFire {
		s.Printf("It would fire.\n")
	}
	return err
}

func verdict(result manage.TrialResult) error {
	switch {
	case result.WouldFire:
		return nil
	case result.Mismatch != nil:
		return fmt.Errorf("it would not fire: %s", console.Safe(*result.Mismatch))
	}
	return fmt.Errorf("it would not fire: the automation %q comes first and would take the event", result.ShadowedByName)
}
