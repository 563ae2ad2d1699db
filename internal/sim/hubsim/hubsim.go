// Package hubsim is a ClawHub registry at wire level, as an http.Handler.
package hubsim

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// A Skill is one published skill.
type Skill struct {
	Owner, Slug, Version, Summary string
	// Status is the scan's result: "clean" (if empty), "suspicious" or "malicious".
	Status  string
	Archive []byte
	// DownloadURL, if set, is given out in place of the registry's own.
	DownloadURL string
}

// A Hub serves the API below /api/v1.
type Hub struct {
	http.ServeMux

	mu        sync.Mutex
	skills    []Skill
	downloads int
}

// New returns a registry that holds skills.
func New(skills ...Skill) *Hub {
	h := &Hub{skills: skills}
	h.HandleFunc("GET /api/v1/search", h.search)
	h.HandleFunc("GET /api/v1/skills/{slug}/install", h.install)
	h.HandleFunc("POST /api/v1/skills/-/security-verdicts", h.verdicts)
	h.HandleFunc("GET /api/v1/download", h.download)
	return h
}

// Downloads counts the archives served.
func (h *Hub) Downloads() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.downloads
}

// Zip packs files, given by name, into an archive.
func Zip(files map[string]string) []byte {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for name, text := range files {
		if w, err := z.Create(name); err == nil {
			fmt.Fprint(w, text)
		}
	}
	_ = z.Close() // it writes to memory
	return b.Bytes()
}

func (h *Hub) find(slug, owner string) []Skill {
	var found []Skill
	for _, s := range h.skills {
		if s.Slug == slug && (owner == "" || s.Owner == owner) {
			found = append(found, s)
		}
	}
	return found
}

func (h *Hub) search(w http.ResponseWriter, r *http.Request) {
	query := strings.ToLower(r.FormValue("q"))
	if query == "" {
		http.Error(w, "q is required", http.StatusBadRequest)
		return
	}
	var results []string
	for _, s := range h.skills {
		hidden := r.FormValue("nonSuspiciousOnly") == "true" && cmp.Or(s.Status, "clean") != "clean"
		if !hidden && strings.Contains(strings.ToLower(s.Slug+" "+s.Summary), query) {
			results = append(results, fmt.Sprintf(`{"score":1.5,"slug":%q,"displayName":null,"summary":%q,"version":%q,"updatedAt":null,"ownerHandle":%q,"source":"clawhub"}`,
				s.Slug, s.Summary, s.Version, s.Owner))
		}
	}
	reply(w, http.StatusOK, `{"results":[`+strings.Join(results, ",")+`]}`)
}

func (h *Hub) install(w http.ResponseWriter, r *http.Request) {
	switch found := h.find(r.PathValue("slug"), r.FormValue("ownerHandle")); len(found) {
	case 0:
		http.Error(w, "Skill not found", http.StatusNotFound)
	case 1:
		s := found[0]
		own := "/api/v1/download?" + url.Values{"slug": {s.Slug}, "ownerHandle": {s.Owner}, "version": {s.Version}}.Encode()
		reply(w, http.StatusOK, fmt.Sprintf(`{"ok":true,"slug":%q,"installKind":"archive","archive":{"version":%q,"downloadUrl":%q}}`,
			s.Slug, s.Version, cmp.Or(s.DownloadURL, own)))
	default:
		reply(w, http.StatusConflict, `{"ok":false,"reason":"ambiguous_slug","message":"Several owners publish this slug; use @owner/slug."}`)
	}
}

func (h *Hub) verdicts(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Items []struct{ Slug, OwnerHandle, Version string }
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil || len(body.Items) == 0 {
		http.Error(w, "items is required", http.StatusBadRequest)
		return
	}
	var items []string
	for _, item := range body.Items {
		found := h.find(item.Slug, item.OwnerHandle)
		if len(found) != 1 || found[0].Version != item.Version {
			items = append(items, `{"ok":false,"decision":"fail","reasons":["version.not_found"],"security":null}`)
			continue
		}
		status, decision := cmp.Or(found[0].Status, "clean"), "fail"
		if status == "clean" {
			decision = "pass"
		}
		items = append(items, fmt.Sprintf(`{"ok":%t,"decision":%q,"reasons":[],"slug":%q,"version":%q,"security":{"status":%q,"passed":%[1]t}}`,
			decision == "pass", decision, item.Slug, item.Version, status))
	}
	reply(w, http.StatusOK, `{"items":[`+strings.Join(items, ",")+`]}`)
}

func (h *Hub) download(w http.ResponseWriter, r *http.Request) {
	found := h.find(r.FormValue("slug"), r.FormValue("ownerHandle"))
	if len(found) != 1 {
		http.Error(w, "Skill not found", http.StatusNotFound)
		return
	}
	h.mu.Lock()
	h.downloads++
	h.mu.Unlock()
	w.Header().Set("Content-Type", "application/zip")
	_, _ = w.Write(found[0].Archive) // the client may have gone
}

func reply(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}
