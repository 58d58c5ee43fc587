package dashboard

import (
	"cmp"

	"sluice/models"
	"sluice/signature"
)

// tone is the colour of a badge or a bar, and a class of the style sheet.
type tone string

const (
	good    tone = "good"
	info    tone = "info"
	warn    tone = "warn"
	bad     tone = "bad"
	neutral tone = "neutral"
)

// words say in plain language what a code means, and what to do about it.
type words struct {
	Label string
	Tone  tone
	Hint  string
}

var outcomes = map[models.Outcome]words{
	models.Pending:       {"Pending", info, "The event is on disk and waits to be decided."},
	models.Queued:        {"Queued", info, "The event waits, and passes every guard again at its turn."},
	models.Starting:      {"Starting", info, "The run is decided, and Temporal is being asked to start it."},
	models.Started:       {"Started", good, "The event passed every guard and started a run."},
	models.RunSignalled:  {"Signalled a run", info, "The event was passed to its subject's run."},
	models.RunCancelled:  {"Cancelled a run", info, "The event cancelled its subject's run."},
	models.FailedToStart: {"Failed to start", bad, "The run could not be started."},

	models.SuppressedPrecondition: {"Switched off", warn, "Something that the run needs was off or gone."},
	models.SuppressedResolved:     {"Resolved", warn, "The event was called off before it ran."},
	models.SuppressedBudget:       {"Over budget", warn, "The organization's monthly budget does not cover the run."},
	models.SuppressedSameSubject:  {"Same subject", warn, "The subject already has its run."},
	models.SuppressedCooldown:     {"In cooldown", warn, "A run for the scope started too recently."},
	models.SuppressedInFlight:     {"Run in flight", warn, "The scope's last run had not ended."},
	models.SuppressedDailyCap:     {"Daily cap", warn, "The automation had used its runs for the day."},
	models.SuppressedSuperseded:   {"Superseded", warn, "A later event took this one's place in the queue."},
	models.SuppressedNoRun:        {"No run to act on", warn, "The subject had no open or waiting run."},

	// Only a backtest gives these.
	"unknown":  {"Unknown", neutral, "A condition reads a value that was never recorded."},
	"ignored":  {"Ignored", neutral, "No automation would select the event."},
	"shadowed": {"Taken by another", neutral, "An automation that is tried earlier would take the event."},
}

// advice is what to change, for the outcomes that a setting decides.
var advice = map[models.Outcome]string{
	models.FailedToStart:          "Fix the cause, then decide again.",
	models.SuppressedPrecondition: "Switch it back on, then decide again.",
	models.SuppressedBudget:       "An admin can raise the organization's budget.",
	models.SuppressedSameSubject:  "The automation's guards set how long one run blocks its subject.",
	models.SuppressedCooldown:     "The automation's guards can queue such events instead.",
	models.SuppressedInFlight:     "The automation's guards can queue such events, or let runs overlap.",
	models.SuppressedDailyCap:     "The automation's guards can raise the cap, or queue such events instead.",
}

func outcomeWords(o models.Outcome) words { return cmp.Or(outcomes[o], words{string(o), neutral, ""}) }

var statuses = map[models.RunStatus]words{
	models.StatusRunning:          {"Running", info, ""},
	models.StatusNoWorker:         {"No worker", bad, "Nothing polls the run's task queue. It goes on as soon as a worker does."},
	models.StatusAwaitingApproval: {"Awaiting approval", warn, ""},
	models.StatusCompleted:        {"Completed", good, ""},
	models.StatusFailed:           {"Failed", bad, "Its history in Temporal has the detail."},
	models.StatusCancelled:        {"Cancelled", neutral, ""},
	models.StatusTimedOut:         {"Timed out", bad, "The run outlasted its template's timeout."},
}

func statusWords(s models.RunStatus) words { return cmp.Or(statuses[s], words{string(s), neutral, ""}) }

// causes are the labels of an endpoint's counts that are not outcomes.
var causes = map[string]words{
	"missing":   {"No signature", bad, "The call lacked the header that the scheme reads. Check that the sender has the secret."},
	"malformed": {"Unreadable signature", bad, "The header was not in the scheme's form. Check its prefix and encoding."},
	"stale":     {"Stale signature", bad, "The signed time was too far from now. Check the sender's clock."},
	"mismatch":  {"Wrong signature", bad, "The sender has another secret, or the body changed on the way."},

	"duplicate": {"Duplicate", neutral, "The event had been decided before."},
	"ignored":   {"Ignored", neutral, "No automation that is on selects the event."},
	"pending":   {"Accepted", info, "The event was on disk, and was decided after the answer."},
	"handshake": {"Handshake", info, "The sender checked the URL."},

	string(models.CodeSignatureInvalid): {"Not verified", bad, "The signature was refused."},
	string(models.CodeHookRefused):      {"Not verified at the hook", bad, "The signature was refused."},
	string(models.CodeTooLarge):         {"Too large", bad, "The body was over the endpoint's limit."},
	string(models.CodeRateLimited):      {"Rate limited", bad, "Too many calls came in one minute. The endpoint can have a rate of its own."},
	string(models.CodeEndpointDisabled): {"Endpoint off", bad, "The endpoint was switched off."},
	string(models.CodeTeamInactive):     {"Team inactive", bad, "An admin can make the team active."},
	string(models.CodeInboundDisabled):  {"Team switch off", bad, "An admin can turn inbound events on."},
	string(models.CodeInvalidEvent):     {"Unreadable body", bad, "The body was not an event in the endpoint's format."},
	string(models.CodeUnsupportedEvent): {"Unsupported format", bad, "CloudEvents are read in structured mode only, one at a time."},
	string(models.CodeTypeMissing):      {"No event type", bad, "Nothing was at the endpoint's type pointer."},
	string(models.CodeStartFailed):      {"Start delayed", bad, "Temporal did not start the run in time. The history shows what became of it."},
	string(models.CodeUnavailable):      {"Unavailable", bad, "Sluice could not take the call, and the sender must send it again."},
	string(models.CodeInternal):         {"Server fault", bad, "The server's log has the cause."},
}

func causeWords(c models.ActivityCount) words {
	if c.Kind == models.ActivityIgnored {
		return causes["ignored"]
	}
	return cmp.Or(causes[c.Label], outcomeWords(models.Outcome(c.Label)))
}

var schemeOptions = []option{
	{string(signature.AutoSweV1), "Signed with a timestamp (autoswe-v1)"},
	{string(signature.HMACSHA256), "HMAC-SHA256 of the body (hmac-sha256)"},
	{string(signature.SharedSecretHeader), "The secret in a header (shared-secret-header)"},
	{string(signature.StandardWebhooks), "Standard Webhooks (standard-webhooks)"},
	{string(signature.HMAC), "Another HMAC (hmac)"},
}

// verification says in a few words how calls are verified.
func verification(c signature.Config) string {
	if c.Scheme == signature.AutoSweV1 || c.Scheme == signature.StandardWebhooks {
		return string(c.Scheme)
	}
	return string(c.Scheme) + " in " + c.SignatureHeader
}

var whileRunningOptions = []option{
	{string(models.WhileSuppress), "Suppress the event"},
	{string(models.WhileAllow), "Start another run"},
	{string(models.WhileQueue), "Queue it, in arrival order"},
	{string(models.WhileLatest), "Queue only the latest"},
	{string(models.WhileReplace), "Cancel the run and replace it"},
}
