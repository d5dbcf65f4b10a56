package remote

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

const (
	longestProblem = 400
	checkAddress   = "check the address in --state or $MINDFUL_HARNESS_STATE"
	mayHaveLanded  = "if this was a change, look whether it was made before you repeat it"
)

func (c *Client) unreached(err error, sent bool) error {
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.Failed(fmt.Sprintf("the certificate of %s cannot be trusted (%v)", c, bad.Err), "nothing was sent; "+checkAddress+", or name your own authority's file in $SSL_CERT_FILE")
	}
	if _, garbled := errors.AsType[tls.RecordHeaderError](err); garbled || errors.Is(err, http.ErrSchemeMismatch) {
		return fault.Failed(c.String()+" does not speak https", checkAddress)
	}
	if sent {
		return c.cutOff()
	}
	why := "no answer"
	if name, ok := errors.AsType[*net.DNSError](err); ok {
		why = name.Err
	} else if call, ok := errors.AsType[*os.SyscallError](err); ok {
		why = call.Err.Error()
	}
	return fault.Failed(fmt.Sprintf("the server at %s is down or cannot be reached (%s)", c, why), "nothing was sent, so try again when it is back")
}

func (c *Client) cutOff() error {
	return fault.Failed("the server at "+c.String()+" stopped answering", mayHaveLanded)
}

// Foreign is the error for an answer that no server of ours gives.
func (c *Client) Foreign(what string) error {
	return fault.Failed(fmt.Sprintf("%s does not answer as a Mindful Harness server (%s)", c, what), checkAddress)
}

func (c *Client) refusal(response *http.Response) error {
	var p gate.Problem
	status := response.StatusCode
	ours := response.Header.Get("Content-Type") == gate.ProblemType && json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&p) == nil && p.Cause != ""
	cause, remedy := display.Short(p.Cause, longestProblem), display.Short(p.Remedy, longestProblem)
	switch {
	case ours && status == http.StatusUnauthorized:
		return fault.Refused(c.String()+" does not take the token in $"+gate.TokenVariable+", which is wrong or revoked", "ask an admin for a new one")
	case ours && status == http.StatusNotFound:
		return fault.Failed(c.String()+" takes no commands at that address", checkAddress+", and that the server is as new as this program")
	case ours && status == http.StatusBadRequest:
		return fault.Invalid(cause, remedy)
	case ours:
		return fault.Failed(cause, remedy)
	case status == http.StatusBadRequest && strings.HasSuffix(response.Request.URL.Path, "/mcp"):
		return fault.Refused(c.String()+" does not offer this call to the token", "a reader's token has only the tools that read; `doctor` gives the role")
	case status == http.StatusRequestEntityTooLarge:
		return fault.TooLarge("the request is too large for "+c.String(), "send less, or have the limit of its proxy raised")
	case status == http.StatusTooManyRequests:
		return fault.Failed(c.String()+" is getting too many requests", "try again later")
	case status == http.StatusBadGateway || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout:
		return fault.Failed(fmt.Sprintf("the server at %s is down (HTTP %d)", c, status), mayHaveLanded)
	case status/100 == 3:
		return fault.Failed(fmt.Sprintf("%s redirects to %s, and the token follows no redirect", c, display.Short(response.Header.Get("Location"), 100)), checkAddress)
	}
	return c.Foreign(fmt.Sprint("HTTP ", status))
}
