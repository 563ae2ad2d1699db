package web

import "net/http"

// modelName stands for the agent, which chooses among the configured models itself.
const modelName = "hermesd"

type model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

func (s *Server) model() model {
	return model{modelName, "model", s.opts.Process().Started.Unix(), "hermesd"}
}

func (s *Server) showModel(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.model())
}

func (s *Server) listModels(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, struct {
		Object string  `json:"object"`
		Data   []model `json:"data"`
	}{"list", []model{s.model()}})
}
