package notice

// Withdrawn ends a turn whose message was recalled or deleted.
func Withdrawn() Text {
	return Text{"A message was withdrawn, so I stopped working on it.", "一条消息已被撤回，我已停止处理它。"}
}

// RunTakenBack ends a run whose job was removed, paused or changed.
func RunTakenBack() Text {
	return Text{"This run was stopped, since its job was removed, paused or changed.", "任务已被删除、暂停或修改，本次运行已停止。"}
}

// GraceOver ends a run that had to wait for too long.
func GraceOver() Text {
	return Text{"This run had to wait until past its grace period, so it did not go on.", "本次运行等待过久，已超过宽限时间，没有继续执行。"}
}

// StoppedUnread answers a /stop that overtook earlier messages.
func StoppedUnread() Text {
	return Text{
		"I am still reading what I missed here. Nothing that you sent before this /stop will run.",
		"我还在补读这里漏掉的消息。你在这条 /stop 之前发的内容都不会执行。",
	}
}

// AskToGoOnUnheard asks about a task that an unread message may have taken back.
func AskToGoOnUnheard(request string) Text {
	return Join("\n", Text{
		"I was offline and still cannot read all that you sent meanwhile, so I may have missed a /stop. Go on with this task?",
		"我刚才离线了，至今仍读不到你这期间发的全部消息，可能漏掉了 /stop。要继续这个任务吗？",
	}, Verbatim(shown(request)))
}
