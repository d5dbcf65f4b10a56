package display

import "strings"

// Markdown returns s on one line, escaped so that it shows as written.
func Markdown(s string) string {
	var out strings.Builder
	s = Line(s)
	for i, r := range s {
		autolink := strings.HasPrefix(s[i:], "://") || (r == '.' && strings.HasSuffix(s[:i], "www"))
		startsBlock := i == 0 && strings.ContainsRune("#-+=", r)
		if autolink || startsBlock || strings.ContainsRune("\\`*_[]<>|~&", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
