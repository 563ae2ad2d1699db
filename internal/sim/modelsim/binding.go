package modelsim

import (
	"fmt"
	"hash"
	"hash/crc32"
	"slices"
	"strings"
)

// bindsThinking reports whether a model's signatures also cover all that came before them.
func bindsThinking(model string) bool {
	return strings.Contains(model, "claude") && isAny(model, "-5-5", "-5.5", "-5-1")
}

// A prefix sums up a request as far as some message.
type prefix struct{ sum hash.Hash32 }

func newPrefix(req Request) prefix {
	p := prefix{crc32.NewIEEE()}
	_, _ = fmt.Fprint(p.sum, req.System)
	for _, t := range req.Tools {
		_, _ = fmt.Fprintf(p.sum, "%s %s %s", t.Name, t.Description, t.Schema)
	}
	return p
}

func (p prefix) add(m Message) {
	_, _ = fmt.Fprint(p.sum, m.Role, m.Text, m.Calls)
	for _, img := range m.Images {
		_, _ = p.sum.Write(img.Data)
	}
}

// signature is that of reasoning which comes next.
func (p prefix) signature(model, reasoning string) string {
	if !bindsThinking(model) {
		return sign(reasoning)
	}
	return fmt.Sprintf("%s.%08x", sign(reasoning), p.sum.Sum32())
}

// signReply returns the signature of the reasoning that answers req.
func signReply(req Request, reasoning string) string {
	if !bindsThinking(req.Model) {
		return sign(reasoning)
	}
	p := newPrefix(req)
	for _, m := range req.Messages {
		p.add(m)
	}
	return p.signature(req.Model, reasoning)
}

// checkSignatures refuses signed reasoning that was changed, or whose past was. On request it drops the latter.
func checkSignatures(req *Request) *Error {
	if !slices.ContainsFunc(req.Messages, func(m Message) bool { return m.signed }) {
		return nil
	}
	const refusal = "messages.%d.content.0: Invalid `signature` in `thinking` block"
	p := newPrefix(*req)
	for i := range req.Messages {
		switch m := &req.Messages[i]; {
		case !m.signed || m.signature == p.signature(req.Model, m.Reasoning):
		case !strings.HasPrefix(m.signature, sign(m.Reasoning)):
			return invalid(refusal, i)
		case req.dropsThinking:
			m.Reasoning = ""
		default:
			return invalid(refusal+". The block is bound to a different conversation. Remove the block, or set "+
				"`thinking.block_binding.prefix_mismatch_behavior` to \"drop_block\".", i)
		}
		p.add(req.Messages[i])
	}
	return nil
}
