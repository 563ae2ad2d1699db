package config

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/hermesgateway/hermes-gateway/internal/text/json5"
)

// leftovers judges the keys below n that nothing has read. A typo, a stranger
// in one of our own sections and a restriction that would not be enforced are
// errors; the rest are OpenClaw's business and share one warning.
func (l *loader) leftovers(n node) {
	if !n.present() || l.settled[n.v] || l.overridden[n.v] && l.asked[n.v] == nil {
		return
	}
	if n.is(json5.Array) {
		for _, item := range n.items() {
			l.leftovers(item)
		}
		return
	}
	known := slices.Compact(slices.Sorted(slices.Values(l.asked[n.v])))
	for _, v := range n.v.Children {
		c := node{l: l, v: v, key: joinKey(n.key, v.Key)}
		if _, read := slices.BinarySearch(known, v.Key); read {
			l.leftovers(c)
			continue
		}
		if isRemark(v.Key) || v.Kind == json5.Null {
			continue
		}
		section, _, _ := strings.Cut(c.key, ".")
		if right := nearest(v.Key, known); right != "" {
			c.fail("unknown key; did you mean %q?", right)
		} else if slices.Contains([]string{"device", "http", "limits", "policies", "routing"}, section) {
			c.fail("unknown key; want one of %s", strings.Join(known, ", "))
		} else if r, found := restriction(c); found {
			r.fail("hermesd cannot enforce this restriction, and will not ignore it; remove it, and limit access with " +
				"allowFrom, groups or guilds, and tools with tools.toolsets or tools.deny")
		} else {
			l.unused = append(l.unused, c.key)
		}
	}
}

// nearest returns the known key of which key is a misspelling, or "".
func nearest(key string, known []string) string {
	if slices.Contains([]string{"dms", "mode", "timeoutMs"}, key) { // OpenClaw's own, close to one of ours
		return ""
	}
	fold := func(s string) string {
		return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(s))
	}
	letters := func(s string) string { return string(slices.Sorted(slices.Values([]rune(s)))) }
	key = fold(key)
	best, bestDistance := "", 3
	for _, candidate := range known {
		folded := fold(candidate)
		distance := levenshtein.Distance(key, folded, nil)
		// In a short key, two changes make another word unless they are a swap.
		near := distance == 0 || len(folded) > 2 && distance == 1 || len(folded) > 6 || letters(key) == letters(folded)
		if near && distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// restriction finds a key at or below the unread n that narrows who may do what.
// It goes by the name, so that it also catches keys newer than this code.
func restriction(n node) (node, bool) {
	path := strings.Split(n.key, ".")
	name := n.name()
	empty := n.is(json5.Null) || n.v.Text == "" && len(n.v.Children) == 0
	// These widen access, or narrow something that hermesd does not have.
	harmless := []string{"allowBots", "dangerouslyAllowNameMatching", "blockStreaming", "blockStreamingDefault", "blockStreamingBreak",
		"blockStreamingChunk", "blockStreamingCoalesce", "reactionAllowlist", "subagents", "elevated", "agentToAgent", "voice", "tts",
		"heartbeat", "compaction", "contextPruning", "memorySearch", "actions", "ssrfPolicy", "media",
		"alsoAllow", "message", "groupChannels"}
	if empty || slices.Contains(harmless, name) {
		return node{}, false
	}
	inChannel := len(path) > 2 && (path[0] == "channels" || path[0] == "gateway") &&
		(path[1] == "defaults" || hasKind(n.l.cfg.kinds, path[1]))
	guarded := inChannel || slices.Contains([]string{"agents", "tools", "commands", "session", "mcp"}, path[0])
	if !guarded && len(path) > 1 {
		return node{}, false
	}
	marks := []string{"allow", "deny", "denied", "block", "banned", "whitelist", "blacklist", "restrict",
		"approvers", "bysender", "dmpolicy", "grouppolicy", "sendpolicy"}
	if inChannel {
		marks = append(marks, "users", "roles", "require", "guilds", "groups", "channels")
	}
	if slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(strings.ToLower(name), mark) }) || narrowsByValue(n) {
		return n, true
	}
	for _, v := range n.v.Children {
		if r, found := restriction(node{l: n.l, v: v, key: strings.TrimSuffix(joinKey(n.key, v.Key), ".")}); found {
			return r, true
		}
	}
	return node{}, false
}

// narrowsByValue knows the restrictions whose names give nothing away. They are
// read for all chats, and unread where OpenClaw has them for one agent or group.
func narrowsByValue(n node) bool {
	switch value := strings.ToLower(n.v.Text); {
	case n.name() == "profile":
		return value == "minimal" || value == "messaging"
	case n.name() == "security":
		return value == "deny"
	default:
		return strings.HasSuffix(n.key, "sandbox.mode") && value != "off"
	}
}
