package web

import "net/http"

func (s *server) moreRoutes(mux *http.ServeMux) {}
