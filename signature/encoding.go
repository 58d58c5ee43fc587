package signature

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// Strict decoding refuses stray bits in the last character, which would give one MAC several spellings.
var (
	standardBase64 = base64.RawStdEncoding.Strict()
	urlSafeBase64  = base64.RawURLEncoding.Strict()
)

func (e Encoding) encode(mac []byte) string {
	if e == Hex {
		return hex.EncodeToString(mac)
	}
	return base64.StdEncoding.EncodeToString(mac)
}

func (e Encoding) appendDecode(dst []byte, text string) ([]byte, error) {
	if e == Hex {
		return hex.AppendDecode(dst, []byte(text))
	}
	alphabet := standardBase64
	if strings.ContainsAny(text, "-_") {
		alphabet = urlSafeBase64
	}
	return alphabet.AppendDecode(dst, []byte(strings.TrimRight(text, "=")))
}

func (f TimestampFormat) format(t time.Time) string {
	switch f {
	case RFC3339:
		return t.UTC().Format(time.RFC3339)
	case UnixMilli:
		return strconv.FormatInt(t.UnixMilli(), 10)
	default:
		return strconv.FormatInt(t.Unix(), 10)
	}
}

func (f TimestampFormat) parse(text string) (time.Time, error) {
	if f == RFC3339 {
		return time.Parse(time.RFC3339, text)
	}
	// Digits only, and few enough that time's arithmetic cannot overflow.
	n, err := strconv.ParseUint(text, 10, 60)
	if f == UnixMilli {
		return time.UnixMilli(int64(n)), err
	}
	return time.Unix(int64(n), 0), err
}
