package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/text/json5"
)

const (
	feishu  = "feishu"
	discord = "discord"
)

// A section is an account's own keys, backed by those of its channel.
type section struct {
	platform, id string
	own, channel node
	isDefault    bool
}

func (s section) get(keys ...string) node {
	inherited := s.channel.get(keys...)
	if own := s.own.get(keys...); own.present() && own.v != inherited.v {
		own.l.overridden[inherited.v] = true
		return own
	}
	return inherited
}

// env lets a variable override a key of the default account.
func (s section) env(key, variable string) node {
	if s.isDefault {
		return s.get(key).env(variable)
	}
	return s.get(key)
}

func (l *loader) readAccounts() {
	l.cfg.MessagesPerMinute = l.root.get("limits", "messagesPerMinute").integer(120, 1, 1_000_000_000)
	owners := l.readOwners()
	for _, platform := range []string{feishu, discord} {
		for _, s := range l.sections(platform) {
			a, ok := l.readAccount(s)
			if !ok {
				continue
			}
			a.Owners = owners[platform]
			if slices.ContainsFunc(l.cfg.Accounts, func(b Account) bool { return a.AppID == b.AppID && a.Token == b.Token }) {
				s.own.warn("it has the credentials of another account and would answer twice, so it is off; give it its own")
				continue
			}
			l.cfg.Accounts = append(l.cfg.Accounts, a)
		}
	}
}

// readOwners returns the named owners by platform.
func (l *loader) readOwners() map[string][]string {
	file := l.root.get("commands", "ownerAllowFrom")
	owners := map[string][]string{}
	for _, platform := range []string{feishu, discord} {
		n := l.env(strings.ToUpper(platform) + "_ALLOWED_USERS").or(file)
		for _, id := range n.ids(platform) {
			switch {
			case id == "*":
				n.warn(`"*" makes nobody an owner; list user ids, which /whoami shows`)
				continue
			case isID(id) && (n.fromEnv || isDigits(id) == (platform == discord)):
				owners[platform] = append(owners[platform], id)
			}
			l.cfg.OwnersNamed = l.cfg.OwnersNamed || id != ""
		}
	}
	return owners
}

// sections returns the enabled accounts of a platform, the default one first.
func (l *loader) sections(platform string) []section {
	channel := l.root.get("channels", platform)
	if old := l.root.get("gateway", platform); channel.present() && old.present() {
		old.fail("channels.%s is set too; merge the two", platform)
	} else if old.present() {
		channel = old
	}
	credential := map[string]string{feishu: "appId", discord: "token"}[platform]
	variable := l.env(map[string]string{feishu: "FEISHU_APP_ID", discord: "DISCORD_BOT_TOKEN"}[platform])

	enabled := channel.get("enabled")
	if platform == feishu && l.android && channel.get(credential).present() && !enabled.present() && !variable.present() {
		channel.warn("Feishu is off, as in the Android app, until you add enabled: true")
		channel.settle()
		return nil
	}
	if !enabled.boolean(true) || !l.channelPluginOn(platform, channel.present() || variable.present()) {
		channel.settle()
		return nil
	}

	var all []section
	for _, own := range channel.get("accounts").entries() {
		if strings.ContainsAny(own.name(), ":/ ") || own.name() == "" {
			own.fail("an account's name cannot be empty or hold a colon, slash or space; rename it")
		}
		all = append(all, section{platform: platform, id: own.name(), own: own, channel: channel})
	}
	index := func(id string) int { return slices.IndexFunc(all, func(s section) bool { return s.id == id }) }
	if index("default") < 0 && (len(all) == 0 || channel.get(credential).present()) {
		all = append(all, section{platform: platform, id: "default", own: channel, channel: channel})
	}
	chosen := channel.get("defaultAccount")
	first := index(chosen.str("default"))
	if first < 0 && chosen.present() {
		chosen.fail("there is no %s.accounts.%s; name one of the accounts", channel.key, chosen.text())
	}
	first = max(first, 0)
	all[first].isDefault = true
	all = slices.Concat(all[first:first+1], all[:first], all[first+1:])
	return slices.DeleteFunc(all, func(s section) bool {
		if s.own.get("enabled").boolean(true) {
			return false
		}
		s.own.settle()
		if s.isDefault && len(channel.get("accounts").entries()) == 1 {
			channel.settle()
		}
		return true
	})
}

// readAccount reports false for an account that lacks its credentials.
func (l *loader) readAccount(s section) (Account, bool) {
	a := Account{
		Platform:         s.platform,
		ID:               s.id,
		Proxy:            s.get("proxy").url("", "socks5", "socks5h"),
		Progress:         s.get("progress").boolean(true),
		Streaming:        readStreaming(s.get("streaming")),
		ThreadSessions:   s.get("threadSessions").boolean(s.platform == feishu && feishuTopicSessions(s)),
		ScreenshotGroups: s.get("screenshotGroups").ids(s.platform),
		MediaMaxBytes:    int64(s.get("mediaMaxMb").number(20, 0.001, 1024) * (1 << 20)),
		rules:            l.readRules(s),
	}
	if !s.isDefault {
		a.Name = s.id
	}
	var missing []string
	secret := func(key, variable string) string {
		value := s.env(key, variable).secret()
		if value == "" {
			where := joinKey(s.own.key, key)
			if s.isDefault {
				where = variable + " (or " + where + ")"
			}
			missing = append(missing, where)
		}
		return value
	}
	if s.platform == discord {
		a.Token = trim(strings.TrimPrefix(secret("token", "DISCORD_BOT_TOKEN"), "Bot "))
		l.secrets = append(l.secrets, a.Token)
		a.BaseURL = s.env("apiBase", "DISCORD_API_BASE").url("https://discord.com")
	} else {
		// The id is no secret, but may be given as one.
		id := s.env("appId", "FEISHU_APP_ID")
		if a.AppID, _ = id.resolveSecret(); inEffect(id, a.AppID) == "" {
			secret("appId", "FEISHU_APP_ID")
		}
		a.AppSecret = secret("appSecret", "FEISHU_APP_SECRET")
		a.RateLimit = s.get("rateLimit").integer(0, 0, 1_000_000_000)
		a.BaseURL = feishuOrigin(s.env("domain", "FEISHU_DOMAIN"))
		if mode := s.get("connectionMode"); mode.oneOf("websocket", "websocket", "webhook") == "webhook" {
			mode.warn("hermesd uses the long connection instead; choose it under Events & Callbacks in the app's developer console")
		}
	}
	if len(missing) > 0 && (s.own.present() || a.AppID != "" || a.AppSecret != "") {
		l.warn(s.platform + " account " + s.id + " is off: set " + strings.Join(missing, " and "))
	}
	return a, len(missing) == 0
}

func feishuOrigin(n node) string {
	switch domain := strings.ToLower(n.str(feishu)); {
	case domain == feishu:
		return "https://open.feishu.cn"
	case domain == "lark":
		return "https://open.larksuite.com"
	case !strings.Contains(domain, "://"):
		n.fail("found %q; want feishu, lark or an address that starts with https://", domain)
		return ""
	}
	return n.url("")
}

// feishuTopicSessions reads OpenClaw's two spellings of a session for each thread.
func feishuTopicSessions(s section) bool {
	scope, mode := s.get("groupSessionScope").text(), s.get("topicSessionMode").text()
	return strings.Contains(scope, "topic") || mode == "enabled"
}

// readStreaming takes a boolean, or OpenClaw's mode, alone or in an object.
func readStreaming(n node) bool {
	if n.is(json5.Object) {
		n.settle()
		n = n.get("mode")
	}
	mode := cmp.Or(n.oneOf("", "true", "false", "on", "off", "partial", "block", "progress"), "on")
	return inEffect(n, !slices.Contains([]string{"false", "off", "progress"}, mode))
}
