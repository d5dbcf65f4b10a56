package web

import "net/http"

func (s *server) moreRoutes(mux *http.ServeMux) {
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /new":             s.formPage(s.newForm),
		"POST /new":            s.formPage(s.newForm),
		"GET /revise":          s.formPage(s.revisionForm),
		"POST /revise":         s.formPage(s.revisionForm),
		"GET /sources":         s.sourcesPage,
		"POST /sources":        s.addSource,
		"POST /sources/note":   s.addNote,
		"POST /sources/test":   s.sourceAction(s.testSource),
		"POST /sources/read":   s.sourceAction(s.readSource),
		"POST /sources/pause":  s.sourceAction(s.pauseSource),
		"POST /sources/resume": s.sourceAction(s.resumeSource),
		"POST /sources/remove": s.sourceAction(s.removeSource),
		"GET /mind":            s.mindPage,
		"GET /search":          s.searchPage,
		"GET /hands":           s.handsPage,
		"GET /hands/{id}":      s.trailPage,
		"GET /vitals":          s.vitalsPage,
		"GET /rhythm":          s.rhythmPage,
		"POST /rhythm/heart":   s.hearStrap,
		"POST /rhythm":         s.switchMode,
	} {
		mux.HandleFunc(pattern, handler)
	}
}
