package console

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSecretBytes = 64 << 10

// Read returns the bytes of a file, or of standard input for "-". More than limit is an error.
func (c *Console) Read(ctx context.Context, path string, limit int) ([]byte, error) {
	if path != "-" {
		return readFile(path, limit)
	}
	if _, ok := c.terminal(); ok {
		c.Notef("Reading standard input. End it with Ctrl-D.\n")
	}
	return await(ctx, func() ([]byte, error) { return readAll(c.In, "standard input", limit) })
}

func readFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(file, path, limit)
}

func readAll(r io.Reader, name string, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d KiB", name, limit>>10)
	}
	return data, err
}

// Text decodes what an editor or a shell wrote: UTF-8, or by its byte order mark UTF-16.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// ReadSecret returns a file's text without the line break at its end.
func ReadSecret(path string) (string, error) {
	data, err := readFile(path, maxSecretBytes)
	if err != nil {
		return "", err
	}
	return secretIn(data, path)
}

func secretIn(data []byte, name string) (string, error) {
	text, err := Text(data)
	secret := strings.TrimRight(string(text), "\r\n")
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty", name)
	}
	return secret, err
}

// Password asks for a password without echo, or reads it from standard input when that is not a terminal.
func (c *Console) Password(ctx context.Context, prompt string) (string, error) {
	fd, ok := c.terminal()
	if !ok {
		data, err := c.Read(ctx, "-", maxSecretBytes)
		if err != nil {
			return "", err
		}
		return secretIn(data, "the password on standard input")
	}
	// An interrupt abandons the read, which would leave the echo off.
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }()
	c.Notef("%s: ", prompt)
	defer c.Notef("\n")
	password, err := await(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
	return string(password), err
}

// Ask asks for one word. It returns nothing when standard input is not a terminal.
func (c *Console) Ask(ctx context.Context, prompt string) (string, error) {
	if _, ok := c.terminal(); !ok {
		return "", nil
	}
	c.Notef("%s: ", prompt)
	return await(ctx, func() (answer string, err error) {
		_, err = fmt.Fscanln(c.In, &answer)
		return answer, err
	})
}

func (c *Console) terminal() (fd int, ok bool) {
	if file, isFile := c.In.(*os.File); isFile {
		return int(file.Fd()), term.IsTerminal(int(file.Fd()))
	}
	return 0, false
}

// await lets an interrupt end the wait for a read, which cannot itself be cancelled.
func await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
