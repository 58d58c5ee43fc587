//go:build !noembed

package embedded

import (
	"time"

	dc "go.temporal.io/server/common/dynamicconfig"
)

const (
	// historyShards is fixed at a database's first start. A shard writes one
	// transaction at a time, and each costs its own queues and timers.
	historyShards = 4

	// Each of the four services has its own pools. At their fullest they take
	// 56 of PostgreSQL's default 100 connections, which leaves room for the ledger.
	historyConnections    = 10
	visibilityConnections = 4

	// unlimited is a rate that one process never reaches. Zero will not do: some
	// limits read it as "none allowed", and others are derived from these.
	unlimited = 1_000_000
)

// required holds with Config.Stock too.
func required() dc.StaticClient {
	return dc.StaticClient{
		// The server would report to Temporal's version service every day, and the UI show its answer.
		dc.EnableServerVersionCheck.Key(): false,
		// The first workflow task comes back with the start, which saves a trip through matching.
		dc.EnableEagerWorkflowStart.Key(): true,
	}
}

// tuned fits the server, whose defaults suit a shared cluster, to one process
// with one tenant.
func tuned() dc.StaticClient {
	return dc.StaticClient{
		// Partitions spread a queue over hosts. On one host they only add forwarding.
		dc.MatchingNumTaskqueueReadPartitions.Key():  1,
		dc.MatchingNumTaskqueueWritePartitions.Key(): 1,

		// A decision's workflow id is used again as soon as its queued event may go.
		dc.WorkflowIdReuseMinimalInterval.Key(): time.Duration(0),

		// The default of 128,000 workflows, ended ones included, takes gigabytes. A workflow takes two
		// entries, so this many keeps each of Sluice's until its task timer is checked, at up to 250 runs a second.
		dc.HistoryCacheHostLevelMaxSize.Key(): 4096,

		// The default is 512 goroutines a queue, which would only wait for the few database connections.
		dc.TransferProcessorSchedulerWorkerCount.Key():   64,
		dc.TimerProcessorSchedulerWorkerCount.Key():      32,
		dc.VisibilityProcessorSchedulerWorkerCount.Key(): 16,
		// Nothing is replicated, and the garbage collector would scan these 640 idle goroutines on every cycle.
		dc.ReplicationProcessorSchedulerWorkerCount.Key():            1,
		dc.ReplicationLowPriorityProcessorSchedulerWorkerCount.Key(): 1,

		// A shard looks for new workflow tasks 20 times a second by default, which adds up to 50 ms to each one that is not eager.
		dc.TransferProcessorMaxPollRPS.Key(): 200,
		// A workflow that has closed by the time its start is indexed is written once and not twice. Lists lag by half a second.
		dc.VisibilityProcessorMaxPollRPS.Key(): 2,
		dc.VisibilityTaskBatchSize.Key():       500,

		// These feed metrics and health signals that nothing here reads. The first walks every payload of every event.
		dc.ExternalPayloadsEnabled.Key():                   false,
		dc.PersistenceHealthSignalMetricsEnabled.Key():     false,
		dc.PersistenceHealthSignalAggregationEnabled.Key(): false,
		dc.HistoryHealthSignalMetricsEnabled.Key():         false,

		// Request limits shield tenants from each other. Here a refusal only adds a retry.
		dc.FrontendRPS.Key():                        unlimited,
		dc.FrontendMaxNamespaceRPSPerInstance.Key(): unlimited,
		dc.HistoryRPS.Key():                         unlimited,
		dc.MatchingRPS.Key():                        unlimited,
		// Lists and counts default to 10 a second, which one page of the UI can exceed.
		dc.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): unlimited,
		// Creating a namespace or a search attribute has its own low limits, for replication's sake.
		dc.FrontendNamespaceReplicationInducingAPIsRPS.Key():                        unlimited,
		dc.FrontendMaxNamespaceNamespaceReplicationInducingAPIsRPSPerInstance.Key(): unlimited,
		// Each caller that waits for a workflow's result holds a long poll; the default allows 1,200.
		dc.FrontendMaxConcurrentLongRunningRequestsPerInstance.Key(): 20_000,
		// With one partition, its limit of 1,000 tasks a second would be the whole queue's.
		dc.AdminMatchingNamespaceToPartitionDispatchRate.Key():          float64(unlimited),
		dc.AdminMatchingNamespaceTaskqueueToPartitionDispatchRate.Key(): float64(unlimited),

		// The connection pools already bound the load on the database.
		dc.FrontendPersistenceMaxQPS.Key():        unlimited,
		dc.HistoryPersistenceMaxQPS.Key():         unlimited,
		dc.MatchingPersistenceMaxQPS.Key():        unlimited,
		dc.VisibilityPersistenceMaxReadQPS.Key():  unlimited,
		dc.VisibilityPersistenceMaxWriteQPS.Key(): unlimited,
	}
}
