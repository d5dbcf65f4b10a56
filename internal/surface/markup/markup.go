// Package markup has what the HTML surfaces share. It is apart from page, which
// imports app, so that the browser demo can use it without a store.
package markup

import (
	_ "embed" // the template
	"fmt"
	"strings"
	"unicode/utf8"
)

// VitalSigns defines the template "vital-signs". It draws a mind.Vitals, and needs the functions figure and words.
//
//go:embed vitals.html
var VitalSigns string

// Figure writes a number with at most two decimals.
func Figure(n float64) string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.2f", n), "0"), ".")
}

// Percent writes a share as a whole percentage.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Words turns a name such as acted_on into "Acted on".
func Words(name any) string { return Capital(strings.ReplaceAll(fmt.Sprint(name), "_", " ")) }

// Capital gives a text a capital first letter.
func Capital(s string) string {
	_, first := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:first]) + s[first:]
}
