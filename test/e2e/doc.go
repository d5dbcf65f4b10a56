// Package e2e runs the program as a user would: in processes of its own, against real servers
// and browsers. Its tests are slow, and run with `go test -tags slow`.
package e2e
