package secret

import "strings"

// issuedPrefixes open the keys and tokens of well-known services.
var issuedPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", // model APIs, Stripe
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", // GitHub, GitLab
	"xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-", // Slack
	"AIza", "GOCSPX-", "npm_", "pypi-", "hf_", "gsk_", "xai-", "pplx-", "dop_v1_", "doo_v1_", "dckr_pat_",
	"shpat_", "shpss_", "sq0atp-", "sq0csp-", "lin_api_", "ntn_", "sbp_", "tskey-", "ATATT", "AGE-SECRET-KEY-",
	"mht_", // this product's own
	"eyJ",  // a JSON Web Token
}

const shortestKey = 16

func isIssuedKey(word string) bool {
	if len(word) < 20 {
		return word == "ya29" || word == "SG" || word == "hvs" // Google, SendGrid and Vault: the rest follows a stop
	}
	if strings.HasPrefix(word, "AKIA") || strings.HasPrefix(word, "ASIA") {
		return len(word) == 20 && word == strings.ToUpper(word)
	}
	for _, prefix := range issuedPrefixes {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			return len(rest) >= shortestKey && looksRandom(rest)
		}
	}
	return false
}

// looksRandom tells a key from words joined into a name, such as sk-learn-tutorial-part-2.
func looksRandom(s string) bool {
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		capitals := part == strings.ToUpper(part)
		if len(part) >= shortestKey || len(part) >= 8 && (strings.ContainsAny(part, "0123456789") || capitals && len(part) >= 12) {
			return true
		}
	}
	return false
}

// tokenEnd returns the end of a key that may have stops in it, or start if it is too short for one.
func tokenEnd(s string, start int) int {
	inToken := func(c byte) bool { return inWord(c) || c == '.' || c == '=' }
	// Only the start is judged, or a long run that is no key would be read again from each word.
	if head := s[:min(len(s), start+256)]; !looksRandom(head[start:runEnd(head, start, inToken)]) {
		return start
	}
	end := runEnd(s, start, inToken)
	token := strings.TrimRight(s[start:end], ".")
	if len(token) < 20 {
		return start
	}
	return start + len(token)
}

// privateKeyEnd returns the end of the private key whose first line opens at start, or else start.
func privateKeyEnd(s string, start int) int {
	const longestHeading, longestKey = 64, 64 << 10
	heading, _, _ := strings.Cut(s[start:min(len(s), start+longestHeading)], "\n")
	at := strings.Index(heading, "PRIVATE KEY")
	if at < 0 {
		return start
	}
	body := start + at
	within := s[body:min(len(s), body+longestKey)]
	if closing := strings.Index(within, "-----END "); closing >= 0 {
		end := runEnd(s, body+closing+len("-----END "), func(c byte) bool { return c == ' ' || 'A' <= c && c <= 'Z' })
		return runEnd(s, end, func(c byte) bool { return c == '-' })
	}
	// A key that was pasted without its last line ends where its encoded lines do.
	end := body
	for line := range strings.Lines(within) {
		if encoded := strings.Trim(line, "> \t\r\n"); end > body && strings.ContainsAny(encoded, " \t") {
			break
		}
		end += len(line)
	}
	return len(strings.TrimRight(s[:end], "\r\n"))
}

// webhooks are addresses whose path is the secret.
var webhooks = [...]string{"hooks.slack.com/services/", "discord.com/api/webhooks/", "api.telegram.org/bot"}

// inAddress finds the password or webhook path of the address whose host part starts at i.
func inAddress(s string, i int) (from, to int) {
	for _, hook := range webhooks {
		if strings.HasPrefix(s[i:], hook) {
			return i + len(hook), runEnd(s, i+len(hook), func(c byte) bool { return inWord(c) || c == '/' || c == ':' })
		}
	}
	authority := s[i:runEnd(s, i, func(c byte) bool { return c > ' ' && c != '/' && c != '"' && c != '>' })]
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at < colon {
		return 0, 0
	}
	return i + colon + 1, i + at
}
