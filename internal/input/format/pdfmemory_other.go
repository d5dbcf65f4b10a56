//go:build !unix

package format

import "context"

// Here PDFium's memory is an ordinary slice.
func withPDFMemory(ctx context.Context) context.Context { return ctx }

func reservePDFMemory() (release func(), err error) { return func() {}, nil }
