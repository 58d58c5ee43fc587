package signature_test

import (
	"fmt"
	"log"
	"net/http"
	"time"

	"sluice/signature"
)

func Example() {
	v, err := signature.New(signature.Config{Scheme: signature.AutoSweV1})
	if err != nil {
		log.Fatal(err)
	}
	secret, body, now := v.NewSecret(), []byte(`{"type":"alert.fired"}`), time.Now()

	header := http.Header{}
	if err := v.Sign(header, body, now, secret); err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Verify(header, body, now, secret))
	fmt.Println(v.Verify(header, body, now.Add(time.Hour), secret))
	// Output:
	// <nil>
	// signature stale
}
