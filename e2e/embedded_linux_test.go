package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sluice/internal/embedded"
	"sluice/internal/testdb"
)

// embeddedChildVariable makes this test binary, run again, a server on the testdb.Target it holds.
const embeddedChildVariable = "E2E_EMBEDDED_CHILD"

func TestEmbeddedSurvivesSIGKILL(t *testing.T) {
	if target := os.Getenv(embeddedChildVariable); target != "" {
		serveAsEmbeddedChild(t, target)
		return
	}
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db testdb.Target) {
		// Any moment must do; these aim at the set-up of the databases and the first start.
		for _, millis := range []int{5, 20, 50, 100, 200, 400} {
			child := spawnEmbeddedChild(t, db)
			time.Sleep(time.Duration(millis) * time.Millisecond)
			child.kill()
		}

		child := spawnEmbeddedChild(t, db)
		startEcho(t, dialEmbedded(t, child.await(t, "address "), "default"), "in-flight")
		child.kill()

		child = spawnEmbeddedChild(t, db)
		finishEcho(t, dialEmbedded(t, child.await(t, "address "), "default"), "in-flight")

		const loopbackInProc = "0100007F"
		require.Equal(t, slices.Repeat([]string{loopbackInProc}, 5), listeningHosts(t, child.cmd.Process.Pid),
			"four services and the UI listen, all on loopback")
	})
}

// serveAsEmbeddedChild serves until it is killed or its parent closes standard input.
func serveAsEmbeddedChild(t *testing.T, target string) {
	var db testdb.Target
	require.NoError(t, json.Unmarshal([]byte(target), &db))
	fmt.Println("starting")
	server := startEmbedded(t, embedded.Config{DataDir: db.Dir, DatabaseURL: db.URL})
	fmt.Println("address", server.Address())
	_, err := io.Copy(io.Discard, os.Stdin)
	require.NoError(t, err)
}

type embeddedChild struct {
	cmd    *exec.Cmd
	output *bufio.Scanner
}

// spawnEmbeddedChild returns as the child is about to start its server.
func spawnEmbeddedChild(t *testing.T, db testdb.Target) *embeddedChild {
	t.Helper()
	target, err := json.Marshal(db)
	require.NoError(t, err)
	cmd := exec.Command(os.Args[0], "-test.run=^TestEmbeddedSurvivesSIGKILL$")
	cmd.Env = append(os.Environ(), embeddedChildVariable+"="+string(target))
	cmd.Stderr = os.Stderr
	_, err = cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	child := &embeddedChild{cmd: cmd, output: bufio.NewScanner(stdout)}
	t.Cleanup(child.kill)
	child.await(t, "starting")
	return child
}

// await returns the rest of the next line that starts with prefix.
func (c *embeddedChild) await(t *testing.T, prefix string) string {
	t.Helper()
	for c.output.Scan() {
		if rest, found := strings.CutPrefix(c.output.Text(), prefix); found {
			return rest
		}
		t.Log(c.output.Text())
	}
	require.FailNow(t, "the server exited", "waiting for %q", prefix)
	return ""
}

func (c *embeddedChild) kill() {
	_ = c.cmd.Process.Kill() // It may be dead already.
	_ = c.cmd.Wait()         // It reports the kill.
}

// listeningHosts returns the address of each TCP listener of a process, as /proc spells it.
func listeningHosts(t *testing.T, pid int) []string {
	t.Helper()
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	require.NoError(t, err)
	owned := map[string]bool{}
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil {
			owned[target] = true
		}
	}
	tables, err := filepath.Glob("/proc/net/tcp*")
	require.NoError(t, err)

	const localColumn, stateColumn, inodeColumn, listening = 1, 3, 9, "0A"
	sockets := map[string]string{}
	for _, table := range tables {
		text, err := os.ReadFile(table)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			row := strings.Fields(line)
			if row[stateColumn] == listening && owned["socket:["+row[inodeColumn]+"]"] {
				sockets[row[inodeColumn]], _, _ = strings.Cut(row[localColumn], ":")
			}
		}
	}
	return slices.Collect(maps.Values(sockets))
}
