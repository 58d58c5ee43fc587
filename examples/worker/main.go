// Command worker is a team's own Temporal worker, for a template such as
//
//	{"name": "Restart a service", "kind": "workflow", "workflowType": "Remediate", "taskQueue": "ops",
//	 "inputSchema": {"type": "object", "properties": {"service": {"type": "string"}}}}
//
// It imports nothing of Sluice's. It finds Temporal by TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE, whose
// defaults are those of the server inside `sluice serve`.
package main

import (
	"flag"
	"log"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/worker"
)

func main() {
	queue := flag.String("queue", "ops", "the template's taskQueue")
	flag.Parse()
	if err := run(*queue); err != nil {
		log.Fatal(err)
	}
}

func run(queue string) error {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return err
	}
	temporal, err := client.Dial(options)
	if err != nil {
		return err
	}
	defer temporal.Close()

	w := worker.New(temporal, queue, worker.Options{})
	w.RegisterWorkflow(Remediate)
	w.RegisterActivity(Drain)
	w.RegisterActivity(Restore)
	return w.Run(worker.InterruptCh())
}
