package format

import (
	"mime"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// junkMailboxes are what mail programs call their folders of spam, trash and drafts.
var junkMailboxes = strings.Split("spam,junk,junk mail,junk email,junk e-mail,bulk mail,trash,bin,deleted,deleted items,deleted messages,draft,drafts,"+
	"spamverdacht,junk-e-mail,papierkorb,gelöschte elemente,entwürfe,indésirables,courrier indésirable,corbeille,éléments supprimés,brouillons,"+
	"correo no deseado,papelera,elementos eliminados,borradores,posta indesiderata,cestino,posta eliminata,bozze,lixo eletrônico,lixeira,rascunhos,"+
	"ongewenste e-mail,prullenbak,verwijderde items,concepten,迷惑メール,ゴミ箱,下書き,垃圾邮件,已删除,草稿", ",")

// IsJunkMailbox reports whether a mailbox, such as "[Gmail]/Spam" or ".Trash.2025", holds spam, trash or drafts.
func IsJunkMailbox(name string) bool {
	levels := strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool { return r == '.' || r == '/' })
	return slices.ContainsFunc(levels, func(level string) bool { return slices.Contains(junkMailboxes, level) })
}

// FiledAsJunk reports whether a message's file is in such a mailbox, or has Maildir's flag for a draft or for trash.
func FiledAsJunk(path string) bool {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if !isMessageFolder(filepath.Base(folder)) {
		return IsJunkMailbox(filepath.Base(folder))
	}
	flags := ""
	if i := strings.LastIndexAny(name, ":;!"); i >= 0 && strings.HasPrefix(name[i+1:], "2,") {
		flags = name[i+1:]
	}
	return strings.ContainsAny(flags, "DT") || IsJunkMailbox(filepath.Base(filepath.Dir(folder)))
}

// isJunkMbox goes by the file's name or, for Apple Mail's "Junk.mbox/mbox", by its folder's.
func isJunkMbox(path string) bool {
	if filepath.Base(path) == "mbox" {
		path = filepath.Dir(path)
	}
	return IsJunkMailbox(filepath.Base(path))
}

// isJunk reports whether a filter or a mail program has marked the message as spam, deleted or unsent.
func (h *header) isJunk() bool {
	says := func(field, start string) bool { return strings.HasPrefix(strings.ToLower(h.Get(field)), start) }
	confidence, _ := strconv.Atoi(h.Get("X-MS-Exchange-Organization-SCL"))
	mozilla, _ := strconv.ParseUint(h.Get("X-Mozilla-Status"), 16, 16)
	const exchangeSpam, mozillaDeleted = 5, 0x8
	labels, _ := new(mime.WordDecoder).DecodeHeader(h.Get("X-Gmail-Labels"))
	return says("X-Spam-Flag", "yes") || says("X-Spam-Status", "yes") || says("X-Spam", "yes") || says("X-Spam", "true") || confidence >= exchangeSpam ||
		says("X-Unsent", "1") || mozilla&mozillaDeleted != 0 || strings.ContainsAny(h.Get("X-Status"), "DT") ||
		slices.ContainsFunc(strings.Split(strings.ToLower(labels), ","), func(label string) bool { return slices.Contains(junkMailboxes, strings.TrimSpace(label)) })
}

// Filed returns the options for mail that is, or is not, filed as spam, trash or a draft.
func (o Options) Filed(asJunk bool) Options {
	o.filedAsJunk = asJunk
	return o
}
