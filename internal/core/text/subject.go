package text

import (
	"regexp"
	"strings"
	"sync"
)

var subjectPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(\s*(\[[^\]]*\]|(re|fwd?|aw|wg):))+`) })

// Subject returns a subject line without its list tag, "Re:" or "Fwd:".
func Subject(title string) string {
	return strings.Join(strings.Fields(subjectPrefix().ReplaceAllString(title, "")), " ")
}
