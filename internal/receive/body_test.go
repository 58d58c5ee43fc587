package receive

import (
	"io"
	"net/netip"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func address(n int) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, byte(n)}) }

func TestReadingABody(t *testing.T) {
	const limit = 100_000
	text := func(n int) io.Reader { return strings.NewReader(strings.Repeat("x", n)) }
	for name, c := range map[string]struct {
		from   io.Reader
		length int64
		size   int
		err    error
	}{
		"empty":                       {from: text(0)},
		"at the limit":                {from: text(limit), length: limit, size: limit},
		"at the limit, chunked":       {from: iotest.OneByteReader(text(limit)), length: -1, size: limit},
		"ending with its last bytes":  {from: iotest.DataErrReader(text(limit)), length: -1, size: limit},
		"declared too large":          {from: iotest.ErrReader(io.ErrNoProgress), length: limit + 1, err: tooLarge(limit)},
		"found too large":             {from: text(10 * limit), length: -1, err: tooLarge(limit)},
		"too large by its final byte": {from: iotest.DataErrReader(text(limit + 1)), length: -1, err: tooLarge(limit)},
		"cut short":                   {from: iotest.ErrReader(io.ErrUnexpectedEOF), length: 5, err: errCutShort},
		"too slow":                    {from: iotest.ErrReader(os.ErrDeadlineExceeded), length: 5, err: errSlow},
	} {
		t.Run(name, func(t *testing.T) {
			q := newQuota()
			held := q.open(address(1))
			body, err := held.read(c.from, c.length, limit)
			require.Equal(t, c.err, err)
			require.Len(t, body, c.size)
			require.LessOrEqual(t, q.total, limit+1)
			held.close()
			require.Equal(t, newQuota(), q)
		})
	}
}

func TestADeclaredLengthHoldsLittleUntilItsBytesArrive(t *testing.T) {
	q := newQuota()
	held := q.open(address(1))
	_, err := held.read(iotest.ErrReader(os.ErrDeadlineExceeded), 20<<20, 25<<20)
	require.Equal(t, errSlow, err)
	require.Equal(t, firstBuffer, q.total)
}

func TestTheQuotaIsPerAddressAndPerProcess(t *testing.T) {
	q := newQuota()
	read := func(from netip.Addr) error {
		held := q.open(from)
		defer held.close()
		_, err := held.read(strings.NewReader("{}"), 2, 10)
		return err
	}
	const hogs = (unverifiedPerProcess - keptForSmall) / unverifiedPerAddress
	var hog holding
	for n := range hogs {
		require.NoError(t, read(address(n)))
		hog = q.open(address(n))
		require.True(t, hog.resize(unverifiedPerAddress))
		require.Equal(t, errBusy, read(address(n)))
	}
	large := q.open(address(hogs))
	require.False(t, large.resize(1<<20))
	require.NoError(t, read(address(hogs)), "large bodies leave room for small ones")
	for n := range keptForSmall / firstBuffer {
		small := q.open(address(hogs + 1 + n%2))
		require.True(t, small.resize(firstBuffer))
	}
	require.Equal(t, errBusy, read(address(hogs)))
	hog.close()
	require.NoError(t, read(address(hogs)))
}
