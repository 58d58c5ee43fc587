package dashboard

import (
	"sluice/internal/presets"
	"sluice/models"
	"sluice/signature"
)

const (
	withHeader   = "scheme hmac-sha256 shared-secret-header hmac"
	withEncoding = "scheme hmac-sha256 hmac"
	withHMAC     = "scheme hmac"
)

var verificationFields = []field{
	{
		Name: "scheme", Label: "Scheme", Options: schemeOptions,
		Help: "A scheme without a timestamp lets a captured call be replayed. A secret in a header does not vouch for the body.",
	},
	{Name: "signatureHeader", Label: "Header", When: withHeader, Half: true},
	{Name: "signaturePrefix", Label: "Prefix", Kind: verbatim, When: withHeader, Half: true, Help: "Text before the value. Spaces count."},
	{Name: "signatureEncoding", Label: "Encoding", When: withEncoding, Half: true, Options: optional("Default (hex)", plainOptions(signature.Hex, signature.Base64))},
	{
		Name: "signatureAlgorithm", Label: "Hash", When: withHMAC, Half: true,
		Options: optional("Default (sha256)", plainOptions(signature.SHA1, signature.SHA256, signature.SHA512)),
	},
	{
		Name: "signatureSeparator", Label: "The header holds", Kind: verbatim, When: withHMAC, Half: true,
		Options: []option{{"", "One signature"}, {",", "A list, with commas"}, {";", "A list, with semicolons"}, {" ", "A list, with spaces"}},
	},
	{Name: "signedText", Label: "Signed text", Kind: verbatim, When: withHMAC, Half: true, Help: "Written with {body}, {timestamp} and {header:Name}."},
	{Name: "timestampHeader", Label: "Timestamp header", When: withHMAC, Half: true},
	{Name: "timestampPrefix", Label: "Or its prefix in the list", Kind: verbatim, When: withHMAC, Half: true},
	{
		Name: "timestampFormat", Label: "Timestamp format", When: withHMAC, Half: true,
		Options: optional("Default (unix)", plainOptions(signature.Unix, signature.UnixMilli, signature.RFC3339)),
	},
	{Name: "toleranceSeconds", Label: "Tolerance, seconds", Kind: number, Placeholder: "300", When: withHMAC, Half: true},
}

var readingFields = []field{
	{Name: "format", Label: "Body", Half: true, Options: []option{{string(models.FormatJSON), "JSON"}, {string(models.FormatCloudEvents), "CloudEvents, structured"}}},
	{Name: "splitPointer", Label: "Split at", Kind: pointer, Half: true, Placeholder: "Not split", Help: "An array, each item of which is one event."},
	{
		Name: "typePointer", Label: "Type", Kind: pointers,
		Help: "A header that the scheme does not sign may give the type, if a scope is set. " +
			"A decided event stays a duplicate, but an ignored one could be replayed under another type.",
	},
	{Name: "idPointer", Label: "Id", Kind: pointers, Half: true, Placeholder: "The body's digest", Help: "The same id is the same event."},
	{Name: "subjectPointer", Label: "Subject", Kind: pointers, Half: true, Placeholder: "The id", Help: "What the event is about. One subject gets one run."},
	{Name: "scopePointer", Label: "Scope", Kind: pointers, Half: true, Placeholder: "The type", Help: "What cooldowns and queues are kept for."},
	{Name: "timePointer", Label: "Time", Kind: pointers, Half: true, Placeholder: "None", Help: "Shown in the history only."},
}

var answeringFields = []field{
	{Name: "whileRunning", Label: "While a run is in flight", Options: whileRunningOptions, Half: true, Help: "What new automations start with."},
	{Name: "successStatus", Label: "Status for success", Kind: number, Options: plainOptions("202", "200"), Half: true},
	{Name: "maxBodyBytes", Label: "Largest body, bytes", Kind: number, Half: true},
	{Name: "ratePerMinute", Label: "Verified calls a minute", Kind: number, Half: true, Placeholder: "The limit per address", Help: "0 is no limit."},
	{Name: "answerWithinMs", Label: "Answer within, ms", Kind: number, Half: true, Help: "0 answers as soon as the event is on disk."},
	{Name: "handshake", Label: "Handshake", Half: true, Options: []option{{"", "None"}, {string(models.HandshakeSlack), "Slack's url_verification"}}},
	{Name: "hook.flowName", Label: "Hook flow name", Half: true, Help: "Gives the endpoint a second URL, at the hook door."},
	{Name: "hook.hookId", Label: "Hook id", Half: true, Placeholder: "Generated"},
}

// endpointSections fold away what a preset has already filled in.
func endpointSections(folded bool, first ...field) []section {
	return []section{
		{Fields: append([]field{{Name: "name", Label: "Name"}}, first...)},
		{Title: "Verification", Help: "How a call proves who sent it.", Fields: verificationFields, Folded: folded},
		{
			Title: "Reading events", Fields: readingFields, Folded: folded,
			Help: "JSON Pointers such as /alert/id, or header:Name. Several, one to a line, are joined.",
		},
		{Title: "Limits and answers", Help: "Size, rate, timing and a second URL.", Fields: answeringFields, Folded: true},
	}
}

func secretField(preset presets.Preset) field {
	f := field{
		Name: "secret", Label: "Secret", Kind: password, Placeholder: "Generated for you",
		Help: "Leave it empty, unless the sender makes its own.",
	}
	if preset.SecretFromSender {
		f.Placeholder = "The sender's signing secret"
		f.Help = "This sender makes its own secret. If it wants the URL first, leave this empty and rotate to its secret afterwards."
	}
	return f
}
