package web

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/page"
)

//go:embed templates static
var files embed.FS

// A frame is what the layout puts around a page.
type frame struct {
	Title           string
	Here            string
	Nav             []navLink
	Styles, Scripts []string
	Notice          *notice
	Mind            string
	Caller          app.Caller
	Login           string
	Live            bool // the page can be fetched again from its address
	Data            any
}

type navLink struct {
	Name, Path string
	Current    bool
	needs      app.Role
}

func navigation(here string, role app.Role) []navLink {
	links := slices.DeleteFunc([]navLink{
		{Name: "Brief", Path: "/"}, {Name: "Mind", Path: "/mind"}, {Name: "Search", Path: "/search"},
		{Name: "Sources", Path: "/sources", needs: app.Member}, {Name: "Hands", Path: "/hands"}, {Name: "Vitals", Path: "/vitals"},
		{Name: "Rhythm", Path: "/rhythm", needs: app.Operator}, {Name: "Settings", Path: "/settings", needs: app.Admin}, {Name: "Add", Path: "/new", needs: app.Member},
	}, func(link navLink) bool { return role < link.needs })
	for i, link := range links {
		links[i].Current = here == link.Path || strings.HasPrefix(here, link.Path+"/")
	}
	return links
}

// A templateKey has the role, since a page offers only what that can use.
type templateKey struct {
	name string
	role app.Role
}

// template returns templates/NAME, with the layout and what the *parts.html files define.
func (s *server) template(name string, role app.Role) (*template.Template, error) {
	cached, _ := s.templates.Load(templateKey{name, role})
	if t, ok := cached.(*template.Template); ok {
		return t, nil
	}
	body, err := files.ReadFile("templates/" + name)
	if err != nil {
		return nil, err
	}
	t, err := template.New("layout.html").Funcs(s.wording(role)).ParseFS(files, "templates/layout.html", "templates/*parts.html")
	if err != nil {
		return nil, err
	}
	if _, err = t.New("main").Parse(string(body)); err == nil {
		s.templates.Store(templateKey{name, role}, t)
	}
	return t, err
}

// render answers with templates/NAME inside the layout. The template's dot is data.
func (s *server) render(w http.ResponseWriter, r *http.Request, status int, name, title string, data any) {
	styles, _ := fs.Glob(files, "static/*.css") // the patterns are sound
	scripts, _ := fs.Glob(files, "static/*.js")
	editing := r.URL.Path == "/new" || r.URL.Path == "/revise" // a form stays at the revision that it was opened on
	a := mine(r.Context())
	s.execute(w, r, status, name, "layout.html", frame{
		Title: title, Here: r.URL.RequestURI(), Nav: navigation(r.URL.Path, a.Caller().Role), Styles: styles, Scripts: scripts, Mind: a.MindName(), Caller: a.Caller(), Login: loginOf(r),
		Notice: takeNotice(w, r), Live: r.Method == http.MethodGet && status == http.StatusOK && !editing, Data: data,
	})
}

// execute answers with one block of templates/NAME; "main" is the file itself, without the layout.
func (s *server) execute(w http.ResponseWriter, r *http.Request, status int, name, block string, data any) {
	var body bytes.Buffer
	t, err := s.template(name, mine(r.Context()).Caller().Role)
	if err == nil {
		err = t.ExecuteTemplate(&body, block, data)
	}
	if err != nil {
		http.Error(w, "The page could not be drawn: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// Every form says under which login it was drawn, so that an old tab cannot act as whoever has logged in since.
	_, _ = w.Write(postingForm().ReplaceAll(body.Bytes(), []byte(`$0<input type="hidden" name="login" value="`+loginOf(r)+`">`))) // the reader may have gone
}

// postingForm matches only the templates' own tags, since stored text is escaped.
var postingForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<form [^>]*method="post"[^>]*>`) })

// fail answers with a page that gives an error's cause and remedy.
func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := statusOf(err)
	title := map[int]string{
		http.StatusNotFound: "Not found", http.StatusConflict: "It changed while you were reading",
		http.StatusRequestEntityTooLarge: "That is too large", http.StatusInternalServerError: "Something went wrong",
	}[status]
	if title == "" {
		title = "That could not be done"
	}
	message := forPage(err.Error())
	s.render(w, r, status, "error.html", title, map[string]string{"Title": title, "Message": message, "Key": r.PostForm.Get("key")})
}

func isConflict(err error) bool { return fault.CodeOf(err) == fault.CodeStale }

func statusOf(err error) int {
	if isConflict(err) {
		return http.StatusConflict
	}
	switch fault.CodeOf(err) {
	case fault.CodeInvalid:
		return http.StatusUnprocessableEntity
	case fault.CodeNotFound:
		return http.StatusNotFound
	case fault.CodeRefused:
		return http.StatusForbidden
	case fault.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	default:
		return http.StatusInternalServerError
	}
}

func (s *server) static(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, err := files.ReadFile("static/" + name)
	if name == "base.css" { // the look that `show` has too
		content, err = []byte(page.Stylesheet), nil
	}
	if err != nil {
		s.fail(w, r, fault.NotFound("there is no such file", "reload the page"))
		return
	}
	// The system's table of types is not used: on Windows it can call a script plain text.
	types := map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)])
	_, _ = w.Write(content) //nolint:gosec // our own file
}

func isMissing(err error) bool { return fault.CodeOf(err) == fault.CodeNotFound }
