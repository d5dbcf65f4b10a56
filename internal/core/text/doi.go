package text

import (
	"net/url"
	"strings"
)

// DOI returns, in lower case, the DOI in a citation: bare, after "doi:" or in a doi.org address.
func DOI(cite string) (string, bool) {
	if dois := DOIs(cite); len(dois) > 0 {
		return dois[0], true
	}
	return "", false
}

// DOIs returns all that s has, in lower case.
func DOIs(s string) []string {
	var dois []string
	for field := range strings.FieldsSeq(strings.ToLower(s)) {
		if _, path, ok := strings.Cut(field, "doi.org/"); ok {
			field = path[:strings.IndexAny(path+"?", "?#")]
			if unescaped, err := url.PathUnescape(field); err == nil {
				field = unescaped
			}
		}
		field = strings.TrimPrefix(strings.TrimLeft(field, `([<"'“`), "doi:")
		prefix, suffix, _ := strings.Cut(field, "/")
		suffix = strings.TrimRight(suffix, `.,;:!?]>"'”`)
		for strings.HasSuffix(suffix, ")") && strings.Count(suffix, ")") > strings.Count(suffix, "(") {
			suffix = strings.TrimRight(suffix[:len(suffix)-1], ".,;")
		}
		if strings.HasPrefix(prefix, "10.") && len(prefix) >= 7 && strings.Trim(prefix, "0123456789.") == "" && suffix != "" {
			dois = append(dois, prefix+"/"+suffix)
		}
	}
	return dois
}
