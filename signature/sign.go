package signature

import (
	"crypto/rand"
	"net/http"
	"time"
)

// Sign sets the headers that make [Verifier.Verify] accept body at about the time now. A signed
// header that h lacks, such as Webhook-Id, gets a random value. It fails only when the secret
// cannot be a key under the scheme.
func (v *Verifier) Sign(h http.Header, body []byte, now time.Time, secret string) error {
	key, err := v.key(secret)
	if err != nil {
		return err
	}
	if v.scheme == SharedSecretHeader {
		h.Set(v.header, v.prefix+secret)
		return nil
	}

	timestamp := v.timeFormat.format(now)
	if v.timeHeader != "" {
		h.Set(v.timeHeader, timestamp)
	}
	for _, p := range v.text {
		if p.kind == headerPart && h.Get(p.text) == "" {
			h.Set(p.text, "msg_"+rand.Text())
		}
	}
	value := v.prefix + v.encoding.encode(v.mac(key, h, timestamp, body))
	if v.timePrefix != "" {
		value = v.timePrefix + timestamp + v.separator + value
	}
	h.Set(v.header, value)
	return nil
}
