package item

import (
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// AgentSource is the source of what an agent adds, alone or before a colon and a name.
const AgentSource = "agent"

// ByAgent reports whether a source is that of items which an agent added.
func ByAgent(source string) bool {
	name, _, _ := strings.Cut(source, ":")
	return name == AgentSource
}

// IsWordFrom reports whether the item shows that party has written since a moment.
// An event's time is not when it was sent, an agent can put any name on a text, and nobody wrote an automatic reply.
func (it Item) IsWordFrom(party string, since time.Time) bool {
	return it.Event == nil && !ByAgent(it.Source) && !it.Postdated && !it.Time.Before(since) && it.From(party) && !it.answersItself()
}

// answersItself reports an automatic reply. Exchange and many mail servers mark theirs only in the subject or the sender.
func (it Item) answersItself() bool {
	_, address := SplitAuthor(it.Author)
	return it.AutoReply || hasPrefixFold(address, "mailer-daemon@", "postmaster@") ||
		hasPrefixFold(text.Subject(it.Title), "automatic reply", "auto reply", "auto-reply", "autoreply", "auto:", "out of office", "out of the office",
			"undeliverable", "undelivered mail", "delivery status notification", "automatische antwort", "abwesenheitsnotiz", "unzustellbar",
			"réponse automatique", "respuesta automática", "risposta automatica", "resposta automática", "automatisch antwoord", "otomatik yanıt", "自動応答", "自动答复")
}

// ReadAt returns the item as read at a moment. One that has no time gets that one.
func (it Item) ReadAt(now time.Time) Item {
	const wrongZone = 14 * time.Hour // how far ahead an honest clock can be
	if it.Time.IsZero() {
		it.Time = now.Truncate(time.Second)
	}
	it.Postdated = it.Event == nil && it.Time.After(now.Add(wrongZone))
	return it
}
