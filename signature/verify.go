package signature

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"net/http"
	"strings"
	"time"
)

// Refusal is why a call was not verified. It is for the receiver's log: a caller who is told
// the reason learns something about the endpoint.
type Refusal string

// The reasons for refusing a call.
const (
	Missing   Refusal = "missing"   // a header that the scheme needs is absent or empty
	Malformed Refusal = "malformed" // a header is repeated, too long or unreadable
	Stale     Refusal = "stale"     // the timestamp is too far from now, either way
	Mismatch  Refusal = "mismatch"  // no secret gives this signature
)

func (r Refusal) Error() string { return "signature " + string(r) }

const (
	// These two bound the work that an unverified caller can cause, the body's hash aside.
	maxHeaderBytes = 4096
	maxSignatures  = 16

	maxMACBytes = sha512.Size
)

// Verify returns nil if one of the secrets signed the call, and a [Refusal] otherwise. It compares
// in constant time and skips empty secrets. The keys of h must be canonical, as net/http leaves them.
//
// Under [StandardWebhooks] a call may use Svix's header names. Verify then sets Webhook-Id and
// Webhook-Timestamp in h to the signed values, so that whoever reads h next can trust those names
// whichever family the call used. It changes h in no other case.
func (v *Verifier) Verify(h http.Header, body []byte, now time.Time, secrets ...string) error {
	if v.svix != nil && len(h[v.header]) == 0 {
		return v.verifySvix(h, body, now, secrets)
	}
	value, err := single(h, v.header)
	if err != nil {
		return err
	}
	if v.scheme == SharedSecretHeader {
		return v.verifySharedSecret(value, secrets)
	}

	var room [maxSignatures]string
	signatures, timestamp, err := v.readList(value, room[:0])
	if err != nil {
		return err
	}
	if v.timeHeader != "" {
		if timestamp, err = single(h, v.timeHeader); err != nil {
			return err
		}
	}
	if err := v.checkSignedHeaders(h); err != nil {
		return err
	}
	offered := v.decodeAll(signatures)
	if len(offered) == 0 {
		return Malformed
	}
	if err := v.checkTimestamp(timestamp, now); err != nil {
		return err
	}

	matched := false
	for _, secret := range secrets {
		key, err := v.key(secret)
		if err != nil {
			continue
		}
		want := v.mac(key, h, timestamp, body)
		for rest := offered; len(rest) > 0; rest = rest[v.size:] {
			matched = hmac.Equal(rest[:v.size], want) || matched
		}
	}
	if !matched {
		return Mismatch
	}
	return nil
}

func (v *Verifier) verifySvix(h http.Header, body []byte, now time.Time, secrets []string) error {
	if err := v.svix.Verify(h, body, now, secrets...); err != nil {
		return err
	}
	h.Set("Webhook-Id", h.Get("Svix-Id"))
	h.Set("Webhook-Timestamp", h.Get("Svix-Timestamp"))
	return nil
}

func (v *Verifier) verifySharedSecret(value string, secrets []string) error {
	value, ok := cutPrefixFold(value, v.prefix)
	if !ok {
		return Malformed
	}
	// Comparing digests keeps the secret's length out of the timing.
	offered := sha256.Sum256([]byte(value))
	matched := false
	for _, secret := range secrets {
		want := sha256.Sum256([]byte(secret))
		matched = (secret != "" && hmac.Equal(offered[:], want[:])) || matched
	}
	if !matched {
		return Mismatch
	}
	return nil
}

// readList appends the header's signatures to dst and returns the timestamp among them, if any.
// Items with another prefix are skipped: they are versions that a sender has added or retired.
func (v *Verifier) readList(value string, dst []string) (signatures []string, timestamp string, err error) {
	for more := true; more; {
		item := value
		if more = v.separator != ""; more {
			item, value, more = strings.Cut(value, v.separator)
		}
		item = strings.Trim(item, " \t")
		if text, ok := cutPrefixFold(item, v.timePrefix); ok && v.timePrefix != "" {
			if timestamp != "" || text == "" {
				return nil, "", Malformed
			}
			timestamp = text
		} else if text, ok := cutPrefixFold(item, v.prefix); ok && text != "" {
			if len(dst) == maxSignatures {
				return nil, "", Malformed
			}
			dst = append(dst, text)
		}
	}
	return dst, timestamp, nil
}

// decodeAll returns, end to end, the signatures that decode to a MAC of the right size.
func (v *Verifier) decodeAll(signatures []string) []byte {
	macs := make([]byte, 0, len(signatures)*v.size)
	for _, text := range signatures {
		if grown, err := v.encoding.appendDecode(macs, text); err == nil && len(grown) == len(macs)+v.size {
			macs = grown
		}
	}
	return macs
}

func (v *Verifier) checkSignedHeaders(h http.Header) error {
	for _, p := range v.text {
		if p.kind != headerPart {
			continue
		}
		if _, err := single(h, p.text); err != nil {
			return err
		}
	}
	return nil
}

func (v *Verifier) checkTimestamp(text string, now time.Time) error {
	if !v.timestamped() {
		return nil
	}
	signedAt, err := v.timeFormat.parse(text)
	if err != nil {
		return Malformed
	}
	// Whole seconds, since most senders write no more than that.
	if signedAt.Truncate(time.Second).Sub(now.Truncate(time.Second)).Abs() > v.tolerance {
		return Stale
	}
	return nil
}

// single returns a header's only value. With two, a proxy and this code could each believe another.
func single(h http.Header, name string) (string, error) {
	switch values := h[name]; {
	case len(values) > 1:
		return "", Malformed
	case len(values) == 0 || values[0] == "":
		return "", Missing
	case len(values[0]) > maxHeaderBytes:
		return "", Malformed
	default:
		return values[0], nil
	}
}

func cutPrefixFold(s, prefix string) (rest string, found bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}
