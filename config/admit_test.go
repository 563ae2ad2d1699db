package config

import "testing"

func TestAdmission(t *testing.T) {
	dm := func(user string) Visit { return Visit{UserID: user} }
	chat := func(user, chat string, mentioned bool) Visit {
		return Visit{UserID: user, Group: true, ChatID: chat, Mentioned: mentioned}
	}
	guild := func(user, guild, channel string) Visit {
		return Visit{UserID: user, Group: true, GuildID: guild, ChatID: channel, Mentioned: true}
	}
	with := func(v Visit, change func(*Visit)) Visit { change(&v); return v }
	paired := func(v *Visit) { v.Paired = true }
	quiet := func(v *Visit) { v.Mentioned = false }

	// The owners are ou_boss and 1.
	for _, c := range []struct {
		platform, keys      string
		allow, pair, ignore []Visit
	}{
		{platform: feishu,
			allow:  []Visit{dm("ou_boss"), with(dm("ou_x"), paired), chat("ou_boss", "oc_any", true), with(chat("ou_x", "oc_any", true), func(v *Visit) { v.Owner = true })},
			pair:   []Visit{dm("ou_x")},
			ignore: []Visit{dm(""), chat("ou_boss", "oc_any", false), with(chat("ou_x", "oc_any", true), paired)}},
		{platform: feishu, keys: `dmPolicy: "allowlist", allowFrom: ["feishu:ou_a", "accessGroup:team"], groupPolicy: "allowlist"`,
			allow:  []Visit{dm("ou_a"), dm("ou_team"), dm("ou_boss")},
			ignore: []Visit{dm("ou_x"), with(dm("ou_x"), paired), chat("ou_boss", "oc_any", true)}},
		{platform: feishu, keys: `dmPolicy: "disabled", groupPolicy: "disabled", groupAllowFrom: ["oc_1"]`,
			ignore: []Visit{dm("ou_boss"), chat("ou_boss", "oc_1", true)}},
		{platform: feishu, keys: `dmPolicy: "open", allowFrom: ["ou_a"], groupPolicy: "allowall", groups: {oc_off: {enabled: false}}`,
			allow:  []Visit{dm("ou_a"), chat("ou_x", "oc_any", false)},
			ignore: []Visit{dm("ou_x"), chat("ou_boss", "oc_off", true)}},
		{platform: feishu, keys: `dmPolicy: "open", allowFrom: ["*"], groupAllowFrom: ["oc_1"], groupSenderAllowFrom: ["ou_a"],
			groups: {"*": {requireMention: false}, oc_2: {requireMention: true, allowFrom: ["ou_b"]}}`,
			allow:  []Visit{dm("ou_x"), chat("ou_a", "oc_1", false), chat("ou_b", "oc_2", true)},
			ignore: []Visit{chat("ou_x", "oc_1", true), chat("ou_a", "oc_2", true), chat("ou_b", "oc_2", false), chat("ou_a", "oc_3", true), chat("ou_boss", "oc_3", true)}},
		{platform: discord, keys: `groupPolicy: "open", dm: {enabled: false}`,
			allow:  []Visit{guild("9", "10", "20")},
			ignore: []Visit{dm("1"), with(guild("9", "10", "20"), quiet)}},
		{platform: discord, keys: `guilds: {"10": {users: ["<@2>"], roles: [40], channels: {"20": {requireMention: false}, "#Help Desk": {users: [3]}, "22": {allow: false}}}}`,
			allow: []Visit{with(guild("2", "10", "20"), quiet), with(guild("9", "10", "20"), func(v *Visit) { v.Roles = []string{"40"} }),
				with(guild("2", "10", "99"), func(v *Visit) { v.ParentID = "20" }), with(guild("3", "10", "21"), func(v *Visit) { v.ChatName = "help-desk" })},
			ignore: []Visit{guild("9", "10", "20"), guild("2", "10", "22"), guild("2", "10", "23"), guild("1", "11", "20"),
				with(guild("2", "11", "20"), func(v *Visit) { v.GuildName = "10" })}},
		{platform: discord, keys: `dm: {policy: "allowlist", allowFrom: [2]}, guilds: {"my-server": {channels: ["20"]}, "11": {users: [""]}, "12": {users: ["accessGroup:team"]}}`,
			allow:  []Visit{dm("2"), with(guild("9", "10", "20"), func(v *Visit) { v.GuildName = "My Server!" })},
			ignore: []Visit{dm("9"), with(guild("9", "10", "21"), func(v *Visit) { v.GuildName = "My Server!" }), guild("9", "11", "20"), guild("9", "12", "20")}},
	} {
		credentials := map[string]string{feishu: `appId: "a", appSecret: "s", `, discord: `token: "t", `}[c.platform]
		a := mustLoad(t, newHome(t, `{commands: {ownerAllowFrom: ["feishu:ou_boss", 1]},
			accessGroups: {team: {type: "message.senders", members: {feishu: ["ou_team"]}}},
			channels: {`+c.platform+`: {`+credentials+c.keys+`}}}`)).Accounts[0]
		for want, visits := range map[Verdict][]Visit{Allow: c.allow, Pair: c.pair, Ignore: c.ignore} {
			for _, v := range visits {
				if got := a.Admit(v); got != want {
					t.Errorf("%s {%s}: Admit(%+v) = %d, want %d", c.platform, c.keys, v, got, want)
				}
			}
		}
	}
}

func TestOnlyOnePersonByIDIsASoleMember(t *testing.T) {
	for allowFrom, want := range map[string]string{`["user:2"]`: "2", `[2, 3]`: "", `[2, "*"]`: "", `["*"]`: "", `["${UNSET}"]`: ""} {
		a := mustLoad(t, newHome(t, `{channels: {discord: {token: "t", allowFrom: `+allowFrom+`}}}`)).Accounts[0]
		equal(t, "the sole member of "+allowFrom, a.SoleMember(), want)
		equal(t, "owners", a.Owners, nil)
	}
}
