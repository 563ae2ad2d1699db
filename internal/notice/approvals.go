package notice

// Unanswered ends a turn whose question lapsed.
func Unanswered(question Text) Text {
	return Text{
		"I stopped after waiting 5 minutes for an answer to this:\n" + question.EN + "\nSend /retry when you are ready.",
		"等了 5 分钟仍没有收到答复，任务已停止：\n" + question.In(Chinese) + "\n准备好后请发送 /retry。",
	}
}
