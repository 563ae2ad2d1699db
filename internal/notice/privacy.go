package notice

// AskToSendOut asks about an address or query that the model composed.
func AskToSendOut(host, composed string) Text {
	return Join("\n", Text{
		"This chat has seen things from the phone, memory or files. " +
			"May I send this to `" + host + "`? \"Always\" allows that host for good.",
		"这段对话接触过手机、记忆或文件里的内容。可以把下面的内容发给 `" + host + "` 吗？选“始终同意”则以后不再询问该网站。",
	}, Verbatim(shown(composed)))
}

// DeedSendOut is what [AskToSendOut] asks for.
func DeedSendOut(host string) Text {
	return phoneText("send a request to %s", "向 %s 发送请求", Literal(host))
}

// PictureSentPrivately tells a group where its picture went.
func PictureSentPrivately() Text {
	return Text{"I sent the picture to the owner's direct chat.", "图片已私信发给主人。"}
}

// AskedPrivately tells a group where its question went.
func AskedPrivately() Text {
	return Text{"I asked the owner a question in their direct chat.", "我已私信向主人提出一个问题。"}
}

// AnsweredPrivately tells a group where its answer went.
func AnsweredPrivately() Text {
	return Text{"This involves private things on the phone, so I answered in the owner's direct chat.", "这涉及手机上的私密内容，我已私信回复主人。"}
}

// KeptForOwner stands in for the other three where no direct chat could be opened.
func KeptForOwner() Text {
	return Text{
		"I have something for the owner alone, and could not reach their direct chat. It is in `hermesd console`.",
		"有些内容只能给主人看，但我无法私信。请在 `hermesd console` 中查看。",
	}
}

// JobOfAnotherChat refuses a job that a group may not see.
func JobOfAnotherChat() Text {
	return Text{"This group has no such job. Other chats' jobs are managed in a direct chat.", "本群没有这个任务。其他聊天的任务请在私聊中管理。"}
}

// AskToKeepForGroup asks before a task that has seen confidential things writes where a group can read.
func AskToKeepForGroup(deed string) Text {
	return Join("\n", Text{
		"This task has seen messages or codes. May I do this, although the group could read it later?",
		"这个任务看过消息或验证码。群里之后可能读到下面的内容，仍要这样做吗？",
	}, Verbatim(shown(deed)))
}
