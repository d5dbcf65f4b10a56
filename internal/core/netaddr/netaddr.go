// Package netaddr says where a host or an address leads. It looks nothing up.
package netaddr

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Loopback reports whether a host is certainly this machine.
func Loopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// PrivateHost reports whether a host is plainly not public. Any other name may still resolve to a private address.
func PrivateHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return Private(ip)
	}
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost")
}

// special has the blocks of IANA's special-purpose registries that netip takes for global.
var special = sync.OnceValue(func() (blocks []netip.Prefix) {
	for _, block := range []string{
		"0.0.0.0/8", "240.0.0.0/4", // this network, and reserved
		"100.64.0.0/10",             // carriers and VPNs
		"192.0.0.0/24", "2001::/23", // protocols, Teredo among them
		"192.88.99.0/24", "2002::/16", // 6to4, which wraps any IPv4 address
		"198.18.0.0/15",                                                                   // benchmarks
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"168.63.129.16/32", // in no registry, but Azure serves each machine's own configuration there
	} {
		blocks = append(blocks, netip.MustParsePrefix(block))
	}
	return blocks
})

// Private reports whether an address is anything but a public one.
func Private(ip netip.Addr) bool {
	ip = ip.WithZone("").Unmap()
	if netip.MustParsePrefix("64:ff9b::/96").Contains(ip) { // NAT64 leads to the IPv4 address at its end
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || ip.Is6() && !netip.MustParsePrefix("2000::/3").Contains(ip) ||
		slices.ContainsFunc(special(), func(block netip.Prefix) bool { return block.Contains(ip) })
}
