package control

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/agent/skills"
)

// A SkillsQuery asks for the skills.
type SkillsQuery struct {
	// Refresh reads the folders again first.
	Refresh bool `json:"refresh"`
}

// SkillList holds the skills, and the faults of those that could not be loaded.
type SkillList struct {
	Skills []skills.Skill `json:"skills"`
	Faults []string       `json:"faults"`
}

func (s *Service) skills(_ context.Context, q SkillsQuery) (SkillList, error) {
	if q.Refresh {
		s.opts.Skills.Refresh()
	}
	return SkillList{s.opts.Skills.List(), convertAll(s.opts.Skills.Faults(), error.Error)}, nil
}
