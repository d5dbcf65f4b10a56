package format

import (
	"testing"
)

func TestColourCodesAreDropped(t *testing.T) {
	const log, want = "The build \x1b[01;31m\x1b[Kfailed\x1b[m today.", "The build failed today."
	note, err := note(log, "")
	if err != nil {
		t.Fatal(err)
	}
	mail := one(t, "a.eml", "From: ann@quarry.example\nSubject: "+log+"\nContent-Type: multipart/mixed; boundary=b\n\n"+
		"--b\n\n"+log+"\n--b\nContent-Type: text/plain; name=a.log\nContent-Disposition: attachment\n\n"+log+"\n--b--\n")
	for _, got := range []string{note.Text, one(t, "a.txt", log).Text, mail.Title, mail.Text, mail.Attachments[0].Text} {
		if got != want {
			t.Errorf("got %q", got)
		}
	}
}
