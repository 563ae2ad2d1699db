package skills

import "encoding/json"

// Written returns what the manifest's author wrote, before any argument is filled in: plain texts, and JSON values.
func (m *Manifest) Written() (texts []string, values []json.RawMessage) {
	values = append(values, m.Schema)
	for _, step := range m.file.Steps {
		values = append(values, step.Args)
	}
	return []string{m.Description, m.text}, values
}
