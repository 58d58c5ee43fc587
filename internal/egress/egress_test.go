package egress_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"sluice/internal/egress"
)

func cidrs(t *testing.T, texts ...string) []netip.Prefix {
	t.Helper()
	prefixes, err := egress.ParseCIDRs(texts)
	require.NoError(t, err)
	return prefixes
}

func TestPermittedByDefault(t *testing.T) {
	for addr := range strings.FieldsSeq(`
		1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
		2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::1`) {
		require.True(t, egress.Permitted(netip.MustParseAddr(addr), nil), addr)
	}
	for addr := range strings.FieldsSeq(`
		0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254
		172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::1%lo fe80::1 fe80::1%eth0 fc00::1 fd00:ec2::254 fec0::1 ff02::1 100::1 2001::1 2001:db8::1 2001:db8::1%eth0
		::127.0.0.1 ::ffff:127.0.0.1 ::ffff:169.254.169.254 ::ffff:0:10.0.0.1
		64:ff9b::10.0.0.1 64:ff9b:1::1.1.1.1 2002:7f00:1:: 2002:a9fe:a9fe::1`) {
		require.False(t, egress.Permitted(netip.MustParseAddr(addr), nil), addr)
	}
	require.False(t, egress.Permitted(netip.Addr{}, nil))
}

func TestAllowListOpensOnlyWhatItNames(t *testing.T) {
	allow := cidrs(t, "10.1.2.3/16", " 192.168.0.7 ", "fd12::/32")
	for addr, want := range map[string]bool{
		"10.1.0.1": true, "::ffff:10.1.0.1": true, "64:ff9b::10.1.0.1": true, "192.168.0.7": true, "fd12::1": true,
		"10.2.0.1": false, "192.168.0.8": false, "fd13::1": false, "127.0.0.1": false,
	} {
		require.Equal(t, want, egress.Permitted(netip.MustParseAddr(addr), allow), addr)
	}
}

func TestParseCIDRsNamesTheBadEntry(t *testing.T) {
	for _, text := range []string{"", "localhost", "10.0.0.0/33", "10.0.0/8", "fe80::1%eth0", "::ffff:10.0.0.0/104"} {
		_, err := egress.ParseCIDRs([]string{"10.0.0.0/8", text})
		require.ErrorContains(t, err, `"`+text+`"`)
	}
}

func get(t *testing.T, allow []netip.Prefix, url string) (int, error) {
	t.Helper()
	response, err := egress.Client(allow).Get(url)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

func TestClientChecksEveryDial(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer server.Close()

	status, err := get(t, cidrs(t, "127.0.0.0/8"), server.URL)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status)

	// Neither the allowed call just made nor a name gets another list through.
	for _, url := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		_, err = get(t, nil, url)
		var refused *egress.RefusedError
		require.ErrorAs(t, err, &refused)
		require.True(t, refused.Addr.IsLoopback())
	}
	require.EqualValues(t, 1, calls.Load())
}

func TestClientFollowsNoRedirect(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	defer server.Close()

	status, err := get(t, cidrs(t, "127.0.0.1"), server.URL)
	require.NoError(t, err)
	require.Equal(t, http.StatusTemporaryRedirect, status)
}
