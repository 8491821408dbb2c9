package egress

import (
	"net/netip"
	"slices"
	"strings"
)

// reach says how far away an address is.
type reach int

const (
	// forbidden is never dialled: cloud metadata, link-local, multicast and reserved ranges, and the IPv6
	// ranges that carry an IPv4 address inside.
	forbidden reach = iota
	// local is this machine or a private network.
	local
	public
)

func classify(ip netip.Addr) reach {
	if ip.Zone() != "" {
		return forbidden
	}
	ip = ip.Unmap()
	// On a network with only IPv6, every IPv4 site is reached through this prefix.
	if bytes := ip.As16(); within(ip, "64:ff9b::/96") {
		ip = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	switch {
	case within(ip, `168.63.129.16/32 100.100.100.200/32 fd00:ec2::/32 fd20:ce::254/128
		0.0.0.0/8 192.0.0.0/24 192.88.99.0/24 198.18.0.0/15 240.0.0.0/4 2001::/23 2002::/16`):
		return forbidden
	case ip.IsLoopback() || ip.IsPrivate() || within(ip, "100.64.0.0/10"):
		return local
	case ip.IsGlobalUnicast() && (ip.Is4() || within(ip, "2000::/3")):
		return public
	default:
		return forbidden
	}
}

func within(ip netip.Addr, ranges string) bool {
	return slices.ContainsFunc(strings.Fields(ranges), func(r string) bool { return netip.MustParsePrefix(r).Contains(ip) })
}
