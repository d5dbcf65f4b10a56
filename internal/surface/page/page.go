// Package page draws the Mind as one HTML page that needs no script and loads nothing.
package page

import (
	"crypto/sha256"
	_ "embed" // the template and the stylesheet
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/surface/markup"
)

// Stylesheet styles the page and the chart, for light, dark and print.
//
//go:embed style.css
var Stylesheet string

//go:embed page.html
var layout string

// Write draws the page.
func Write(w io.Writer, title string, p app.Portrait) error {
	t, err := template.New("page").Funcs(wording(p)).Parse(layout + markup.VitalSigns)
	if err != nil {
		return err
	}
	// The policy allows this stylesheet and nothing else. A browser hashes it with Unix line ends.
	style := strings.ReplaceAll(Stylesheet, "\r\n", "\n")
	sum := sha256.Sum256([]byte(style))
	return t.Execute(w, struct {
		view
		Title, Signoff, StyleHash string
		Style                     template.CSS
	}{arrange(p), title, item.Signoff, base64.StdEncoding.EncodeToString(sum[:]), template.CSS(style)}) //nolint:gosec // our own file
}
