package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/gin-gonic/gin"

	"sluice/internal/client"
	"sluice/internal/testdb"
	"sluice/models"
	"sluice/signature"
)

const (
	// bareHandlerEnv makes this program the bare handler, at that address. It is a process of its own, as Sluice is.
	bareHandlerEnv = "SLUICE_BENCH_BARE_HANDLER"
	sharedSecret   = "a secret for the benchmark only"
)

func newVerifier() (*signature.Verifier, error) {
	return signature.New(models.DefaultEndpoint().Config)
}

// serveBareHandler is the least that a receiver can do: read the body, check one HMAC and answer.
func serveBareHandler(address string) error {
	verifier, err := newVerifier()
	if err != nil {
		return err
	}
	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	engine.POST("/", func(c *gin.Context) {
		body, err := io.ReadAll(c.Request.Body)
		if err != nil || verifier.Verify(c.Request.Header, body, time.Now(), sharedSecret) != nil {
			c.Status(http.StatusUnauthorized)
			return
		}
		c.JSON(http.StatusAccepted, struct {
			Ignored bool `json:"ignored"`
		}{true})
	})
	return engine.Run(address)
}

// withBareHandler gives measure an operation that posts one event to the bare handler.
func withBareHandler(ctx context.Context, measure func(post operation) error) error {
	port, err := testdb.FreePort()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	signer, err := newVerifier()
	if err != nil {
		return err
	}
	address := fmt.Sprint("127.0.0.1:", port)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	handler := exec.CommandContext(ctx, self)
	handler.Env = []string{bareHandlerEnv + "=" + address}
	if err := handler.Start(); err != nil {
		return err
	}
	defer func() { stop(); _ = handler.Wait() }() // It ends by being killed.

	post := door{sender: client.Sender{URL: "http://" + address, Secret: sharedSecret, Signer: signer, HTTP: web}}.posting("alert", ignored)
	if err := poll(ctx, func() (bool, error) { return post(ctx) == nil, nil }); err != nil {
		return err
	}
	return measure(post)
}
