package web

import (
	"cmp"
	"embed"
	"net/http"
	"path"
)

//go:embed console
var consoleFiles embed.FS

// contentTypes spares the system's table, which may be wrong, and is large.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// serveConsole needs no token: the files are the same for everyone, and hold no data.
func serveConsole(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), "index.html")
	data, err := consoleFiles.ReadFile("console/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(data) // the client has gone
}
