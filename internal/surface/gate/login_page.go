package gate

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"strings"
)

const loginStyle = `:root{color-scheme:light dark}` +
	`body{font:1.05rem/1.55 system-ui,sans-serif;max-width:30rem;margin:16vh auto;padding:0 1.25rem;` +
	`background:light-dark(#faf8f4,#191816);color:light-dark(#24211d,#e9e5dd)}` +
	`h1{font:2rem/1.2 Charter,Georgia,serif}pre,input,button{padding:.6rem .9rem;border:1px solid #8888;border-radius:.4rem}` +
	`pre{white-space:pre-wrap}input,button{font:inherit}input{flex:1;min-width:0}form p{display:flex;gap:.5rem}` +
	`[role=alert]{color:light-dark(#a2341c,#f2a08c)}[role=alert]:empty{display:none}`

const ownPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · Mindful Harness</title>
<style>%s</style>
<main>
<h1>%s</h1>
<p role="alert">%s</p>
%s
</main>
</html>
`

const loginForm = `<form method="post" action="` + loginPath + `">
<label for="token">Paste your token. In a team, an admin makes one for you.</label>
<p><input id="token" name="token" type="password" autocomplete="current-password" required> <button>Log in</button></p>
</form>
<p>If you run this server, <code>serve</code> says where its token is kept. Or run this in a terminal, and it opens your Mind in the browser:</p>
<pre>mindful-harness serve --open</pre>`

// turnAway is Refuse, but with a page for a browser.
func turnAway(w http.ResponseWriter, r *http.Request, status int, cause, remedy string) {
	if forPrograms(r.URL.Path) || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		Refuse(w, status, cause, remedy)
		return
	}
	showPage(w, status, http.StatusText(status), "That could not be done", strings.ToUpper(cause[:1])+cause[1:]+"; "+remedy+".", "")
}

// showPage carries its own style, since a browser that sees it may fetch nothing else.
func showPage(w http.ResponseWriter, status int, title, heading, trouble, markup string) {
	digest := sha256.Sum256([]byte(loginStyle))
	style := "style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
	w.Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "style-src 'self'", style, 1))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, ownPage, title, loginStyle, heading, html.EscapeString(trouble), markup)
}
