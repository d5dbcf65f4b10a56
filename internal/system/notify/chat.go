package notify

import (
	"encoding/json"
	"regexp"
	"slices"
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
	if isTeams(host) {
		return teamsCard(m)
	}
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

// isTeams knows the hosts of Microsoft's workflows, and of the connectors before them.
func isTeams(host string) bool {
	return slices.ContainsFunc([]string{".logic.azure.com", ".logic.azure.us", ".powerplatform.com", ".webhook.office.com"}, func(domain string) bool {
		return strings.HasSuffix(strings.ToLower(host), domain)
	})
}

// teamsCard is an Adaptive Card. A workflow accepts anything else too, and then shows nothing. Text runs, unlike text blocks, are not read as Markdown.
func teamsCard(m Message) ([]byte, error) {
	type object = map[string]any
	var blocks []object
	for line := range strings.SplitSeq(m.Title+"\n"+fit(m.Body, chatBytes), "\n") {
		run := object{"type": "TextRun", "text": strings.ReplaceAll(line, "://", "[:]//")}
		if blocks == nil {
			run["weight"] = "Bolder"
		}
		if strings.TrimSpace(line) != "" {
			blocks = append(blocks, object{"type": "RichTextBlock", "inlines": []object{run}})
		}
	}
	card := object{"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2", "body": blocks}
	return json.Marshal(object{"type": "message", "attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}}})
}
