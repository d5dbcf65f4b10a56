//go:build slow && unix

package e2e

import (
	"context"
	"encoding/binary"
	"net"

	"golang.org/x/net/dns/dnsmessage"
)

// With namesLeadHome set, the program asks no name server: every name resolves to loopback.
const namesLeadHome = "TEST_NAMES_LEAD_HOME"

func resolveNamesToLoopback() {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		asker, server := net.Pipe()
		go answerWithLoopback(server)
		return asker, nil
	}}
}

func answerWithLoopback(conn net.Conn) {
	defer conn.Close()
	query := make([]byte, 1<<10)
	var m dnsmessage.Message
	if n, err := conn.Read(query); err != nil || m.Unpack(query[2:n]) != nil {
		return
	}
	m.Response, m.Authoritative, m.Additionals = true, true, nil
	if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
		m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
	}
	answer, _ := m.Pack()
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
}
