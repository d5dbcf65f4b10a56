package netaddr

import (
	"strings"
	"testing"
)

// Nothing here is dialled or looked up.
func TestPrivateHost(t *testing.T) {
	for hosts, want := range map[string]bool{
		"localhost LocalHost localhost. app.localhost 127.0.0.1 127.9.9.9 ::1 0.0.0.0 0.1.2.3 ::":              true,
		"10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fd00::1 fec0::1 100.64.0.1 100.127.255.255":            true,
		"169.254.1.1 fe80::1 fe80::1%eth0 224.0.0.1 ff0e::1 255.255.255.255 240.0.0.1 198.19.0.1 192.0.0.8":    true,
		"::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::7f00:1%eth0": true,
		"64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1%eth0 203.0.113.5 100::1":                               true,
		"example.org localhost.example.org notlocalhost 93.184.215.14 172.32.0.1 100.128.0.1 198.20.0.1":       false,
		"2606:2800::1 ::ffff:93.184.215.14 64:ff9b::93.184.215.14":                                             false,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if PrivateHost(host) != want {
				t.Errorf("%s: private is %v", host, !want)
			}
		}
	}
}

func TestLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LOCALHOST": true, "127.0.0.1": true, "::1": true, "::ffff:127.0.0.1": true,
		"": false, "localhost.example.org": false, "app.localhost": false, "10.0.0.1": false, "0.0.0.0": false,
	} {
		if Loopback(host) != want {
			t.Errorf("%q: loopback is %v", host, !want)
		}
	}
}
