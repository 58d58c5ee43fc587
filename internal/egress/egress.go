// Package egress keeps outbound calls away from addresses that are not public, unless an admin allowed them.
package egress

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// ParseCIDRs reads an allow list. A bare address stands for itself alone.
func ParseCIDRs(texts []string) ([]netip.Prefix, error) {
	var prefixes []netip.Prefix
	for _, text := range texts {
		cidr := strings.TrimSpace(text)
		if addr, err := netip.ParseAddr(cidr); err == nil {
			cidr = fmt.Sprintf("%s/%d", cidr, addr.BitLen())
		}
		prefix, err := netip.ParsePrefix(cidr)
		if err != nil {
			return nil, fmt.Errorf("%q is not a CIDR such as 10.0.0.0/8", text)
		}
		if prefix.Addr().Is4In6() {
			return nil, fmt.Errorf("%q is an IPv4 range in IPv6 form: write it as IPv4", text)
		}
		prefixes = append(prefixes, prefix.Masked())
	}
	return prefixes, nil
}

// Permitted reports whether addr is public or in the allow list. An IPv6 address that only
// carries an IPv4 one is judged as that.
func Permitted(addr netip.Addr, allow []netip.Prefix) bool {
	// No prefix contains an address that has a zone.
	addr = addr.WithZone("").Unmap()
	target := carried(addr)
	return within(addr, allow) || within(target, allow) || public(target)
}

func public(addr netip.Addr) bool {
	return (addr.Is4() || globalUnicast.Contains(addr)) && !within(addr, special)
}

func within(addr netip.Addr, prefixes []netip.Prefix) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// carried returns the IPv4 address that a gateway would forward addr to, or else addr.
func carried(addr netip.Addr) netip.Addr {
	b := addr.As16()
	switch {
	case nat64.Contains(addr):
		return netip.AddrFrom4([4]byte(b[12:]))
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(b[2:6]))
	default:
		return addr
	}
}

var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
	// IPv6 loopback, unique-local, link-local and multicast addresses all lie outside this range.
	globalUnicast = netip.MustParsePrefix("2000::/3")

	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this host
		netip.MustParsePrefix("10.0.0.0/8"),       // private
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
		netip.MustParsePrefix("127.0.0.0/8"),      // loopback
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent, which only looks public
		netip.MustParsePrefix("169.254.0.0/16"),   // link-local, with the clouds' metadata services
		netip.MustParsePrefix("172.16.0.0/12"),    // private
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("192.168.0.0/16"),   // private
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("224.0.0.0/4"),      // multicast
		netip.MustParsePrefix("240.0.0.0/4"),      // reserved, and broadcast
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)
