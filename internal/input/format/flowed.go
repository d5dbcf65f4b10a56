package format

import "strings"

// unflow joins the soft-wrapped lines of format=flowed text (RFC 3676).
func unflow(text string, deleteSpace bool) string {
	var b strings.Builder
	open := -1 // the quote depth of the line being continued
	for line := range strings.SplitSeq(text, "\n") {
		content := strings.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = strings.TrimPrefix(content, " ")
		if open >= 0 && (open != depth || content == "-- ") {
			b.WriteByte('\n')
			open = -1
		}
		if open < 0 && depth > 0 {
			b.WriteString(line[:depth] + " ")
		}
		if strings.HasSuffix(content, " ") && content != "-- " {
			if open = depth; deleteSpace {
				content = content[:len(content)-1]
			}
			b.WriteString(content)
			continue
		}
		open = -1
		b.WriteString(content)
		b.WriteByte('\n')
	}
	return b.String()
}
