package dashboard

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"sluice/models"
)

const (
	flashCookie = "sluice_flash"
	flashLife   = time.Minute
	// maxFlashChars keeps a message within what a cookie holds.
	maxFlashChars = 400
)

// flash is what one page says about the request before it. Passing a new secret this way, and not
// in the answer to the POST, means that a reload neither shows it again nor rotates a second time.
type flash struct {
	Notice, Problem, Secret string
	Until                   time.Time
}

// flashContext seals a flash to one user and one page, so that nobody can forge or move it.
func (v *visit) flashContext(path string) string { return "flash/" + v.actor.ID + path }

func (v *visit) redirect(target string, f flash) error {
	if f != (flash{}) {
		f.Problem, f.Until = models.CutText(f.Problem, maxFlashChars), time.Now().Add(flashLife)
		path, _, _ := strings.Cut(target, "?")
		sealed := v.Keys.Seal(string(encode(f)), v.flashContext(path))
		v.setCookie(flashCookie, base64.RawURLEncoding.EncodeToString(sealed), flashLife)
	}
	http.Redirect(v.w, v.r, target, http.StatusSeeOther)
	return nil
}

// takeFlash returns what was left for this page, once.
func (v *visit) takeFlash() flash {
	sealed, err := base64.RawURLEncoding.DecodeString(v.cookie(flashCookie))
	if err != nil || len(sealed) == 0 {
		return flash{}
	}
	var f flash
	text, err := v.Keys.Open(sealed, v.flashContext(v.r.URL.Path))
	if err != nil || json.Unmarshal([]byte(text), &f) != nil || time.Now().After(f.Until) {
		return flash{}
	}
	v.clearCookie(flashCookie)
	return f
}
