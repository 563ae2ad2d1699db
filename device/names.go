package device

// ToolNames names every built-in tool, whether or not this phone can serve it.
func (s *Server) ToolNames() []string {
	var names []string
	for _, t := range builtinTools() {
		names = append(names, t.name)
	}
	return names
}
