// Package realapps measures replay and the gate on recordings of real apps,
// through the real MCP server. It has only tests:
//
//	go test ./internal/dev/realapps -v
//
// prints the table of docs/performance.md, and fails if a figure has got worse.
package realapps
