package config

import "slices"

// readCronSwitch follows readTools, whose toolsets it narrows.
func (l *loader) readCronSwitch() {
	enabled := l.root.get("cron", "enabled")
	if enabled.boolean(true) {
		return
	}
	l.cfg.CronOff = true
	t := &l.cfg.Tools
	t.Toolsets = slices.DeleteFunc(t.Toolsets, func(name string) bool { return name == "cron" })
	t.Deny = append(t.Deny, "cron") // or else `/tools on cron` would bring it back
	enabled.warn("no job fires, and the agent has no cron tool; an owner can still add jobs, and run one by hand, " +
		"with /cron or `hermesd cron`")
}

// channelPluginOn judges OpenClaw's switches for plugins, of which each channel is one there.
// The switches that do not name the channel turn it off with a warning, if it is configured.
func (l *loader) channelPluginOn(platform string, configured bool) bool {
	plugins := l.root.get("plugins")
	if slices.Contains(plugins.get("deny").words(), platform) || !plugins.get("entries", platform, "enabled").boolean(true) {
		return false
	}
	if !configured {
		return true
	}
	if enabled := plugins.get("enabled"); !enabled.boolean(true) {
		enabled.warn("%s is off, since OpenClaw counts it as a plugin; remove this key to use it", platform)
		return false
	}
	allow := plugins.get("allow")
	if names := allow.words(); len(names) > 0 && !slices.Contains(names, platform) {
		allow.warn("%s is off, since it is not listed; add %q to use it", platform, platform)
		return false
	}
	return true
}

// warnOfPluginSwitches says what those switches leave on. It is no error, since
// hermesd loads none of OpenClaw's plugins, but it has its own tools for some of their jobs.
func (l *loader) warnOfPluginSwitches() {
	const reach = "this governs only chat platforms, not models, memory or mcp.servers; limit tools with tools.toolsets or tools.deny"
	plugins := l.root.get("plugins")
	if enabled := plugins.get("enabled"); !enabled.boolean(true) {
		enabled.warn(reach)
	}
	if allow := plugins.get("allow"); len(allow.words()) > 0 {
		allow.warn(reach)
	}
	if deny := plugins.get("deny"); slices.ContainsFunc(deny.words(), func(name string) bool { return !hasKind(l.cfg.kinds, name) }) {
		deny.warn(reach)
	}
}
