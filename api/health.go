package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

// Readiness says which of the services behind Sluice answer.
type Readiness struct {
	Database bool `json:"database"`
	Temporal bool `json:"temporal"`
}

func (s *server) serveHealth() {
	methods := []string{http.MethodGet, http.MethodHead}
	s.engine.Match(methods, "/healthz", func(c *gin.Context) {
		c.JSON(http.StatusOK, gin.H{"ok": true})
	})
	// Temporal does not count: without it a receiver still writes events down, and must keep getting them.
	s.engine.Match(methods, "/readyz", func(c *gin.Context) {
		ready, status := s.Ready(c.Request.Context()), http.StatusOK
		if !ready.Database {
			status = http.StatusServiceUnavailable
		}
		c.JSON(status, ready)
	})
}
