package player

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
)

// watch starts to look out for the proof of a step that has been taken.
func (p *player) watch(m Move, step shortcuts.Step) {
	if m.On != nil && !step.Extra.Optional && (m.Tool == shortcuts.ToolTap || m.Tool == shortcuts.ToolPress) {
		p.witness, p.witnessed = shortcuts.NewWitness(step, m.On.Listing), m.On.App()
	}
}

// testify shows the witness the latest screen, which the next move may take away.
func (p *player) testify() {
	if p.witness != nil && p.now != nil {
		p.witness.See(p.now.Listing)
	}
}

// prove waits until the last step is seen to have worked, and keeps the words that show it: the last of each app.
func (p *player) prove(ctx context.Context) error {
	w := p.witness
	if w == nil {
		return nil
	}
	p.testify()
	if !w.Settled() {
		_, err := p.wait(ctx, func() (bool, error) {
			p.testify()
			return w.Settled(), nil
		})
		if err != nil {
			return err
		}
	}
	p.witness = nil
	if err := w.Doubt(); err != nil {
		return lostError{err}
	}
	if w.Quote() == "" {
		return nil
	}
	if p.quoted == p.witnessed {
		p.report.Seen = p.report.Seen[:len(p.report.Seen)-1]
	}
	p.report.Seen, p.quoted = append(p.report.Seen, p.Phone.Mask(w.Quote())), p.witnessed
	return nil
}
