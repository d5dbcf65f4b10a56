package format

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/asticode/go-astisub"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// mostCues bounds the memory of a transcript, at some weeks of speech.
const mostCues = 200_000

func looksLikeVTT(head []byte) bool { return bytes.HasPrefix(head, []byte("WEBVTT")) }

// readTranscript gives each speaker's turn as a paragraph, since cues break in the middle of sentences.
func readTranscript(data []byte, charset string) (document, error) {
	source, err := readText(data, charset)
	if err != nil {
		return document{}, err
	}
	if strings.Count(source.text, "\n") > 5*mostCues {
		return document{}, fault.TooLarge("has more than the limit of 1,000,000 lines", "split it into smaller files")
	}
	read := astisub.ReadFromSRT
	if looksLikeVTT([]byte(source.text)) {
		read = astisub.ReadFromWebVTT
	}
	cues, err := readCues(source.text, read)
	if err != nil { // perhaps only the last is cut short
		whole := source.text[:max(strings.LastIndex(strings.TrimSpace(source.text), "\n\n"), 0)]
		if cues, _ = readCues(whole, read); len(cues) == 0 {
			return document{}, fault.Failed(fmt.Sprintf("is not a transcript that can be read (%.120s)", oneLine(err.Error())), "export it again, or rename it to .txt")
		}
		source.warn(fault.Failed("may be truncated: its last cue cannot be read", checkOriginal))
	}
	var p prose
	speaking := ""
	for _, cue := range cues {
		speaker, words := spoken(cue)
		if speaker != "" && speaker != speaking {
			p.endParagraph()
			speaking, words = speaker, speaker+": "+words
		}
		if words != "" {
			p.write(words)
			p.part(" ")
		}
	}
	d, err := p.document()
	d.warnings = source.warnings
	return d, err
}

// readCues makes an error of the library's panics, which some broken cues cause.
func readCues(source string, read func(io.Reader) (*astisub.Subtitles, error)) (_ []*astisub.Item, err error) {
	defer func() {
		if recover() != nil {
			err = io.ErrUnexpectedEOF
		}
	}()
	subtitles, err := read(strings.NewReader(source))
	if err != nil {
		return nil, err
	}
	return subtitles.Items, nil
}

// spoken finds the speaker in a voice tag, as Teams writes it, or before a colon, as Zoom does.
func spoken(cue *astisub.Item) (speaker, words string) {
	var all []string
	for _, line := range cue.Lines {
		speaker = cmp.Or(speaker, line.VoiceName)
		all = append(all, line.String())
	}
	words = oneLine(html.UnescapeString(strings.Join(all, " ")))
	if name, rest, found := strings.Cut(words, ": "); found && speaker == "" && len(name) <= 60 && strings.Count(name, " ") <= 5 {
		return name, rest
	}
	return oneLine(speaker), words
}
