package notify

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

const (
	chatBytes    = 4000
	discordBytes = 2000
)

// mention matches an @ that a chat server could act on, which that of a mail address is not.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z0-9@])@+|@+(here|everyone|channel|all)|@@+`)
})

var webPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(www\d*)\.`) })

// inert breaks mentions and links in the text itself, since each chat server obeys different switches.
func inert(text string) string {
	text = mention().ReplaceAllStringFunc(text, func(found string) string { return strings.ReplaceAll(found, "@", "@\u200b") })
	text = webPrefix().ReplaceAllString(strings.ReplaceAll(text, "://", "[:]//"), "$1[.]")
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "](", "] (", "]:", "] :").Replace(text)
}

func chatPayload(m Message, host string) ([]byte, error) {
	limit := chatBytes
	if strings.HasSuffix(host, "discord.com") || strings.HasSuffix(host, "discordapp.com") {
		limit = discordBytes
	}
	return json.Marshal(map[string]any{
		"text":   fit(inert(m.Title+"\n\n"+m.Body), limit),
		"mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
		"allowed_mentions": map[string]any{"parse": []string{}},
	})
}
