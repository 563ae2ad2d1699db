package notice

import "fmt"

// Unanswered ends a turn whose question lapsed.
func Unanswered(question Text) Text {
	return Text{
		"I stopped after waiting 5 minutes for an answer to this:\n" + question.EN + "\nSend /retry when you are ready.",
		"等了 5 分钟仍没有收到答复，任务已停止：\n" + question.In(Chinese) + "\n准备好后请发送 /retry。",
	}
}

// HowToAnswer goes beneath a question, in case its buttons are not wired.
func HowToAnswer(id int64, rememberable bool) Text {
	if rememberable {
		return Text{
			fmt.Sprintf("Answer with /approve, /approve always or /deny (#%d).", id),
			fmt.Sprintf("请回复 /approve（同意）、/approve always（始终同意）或 /deny（拒绝）（#%d）。", id),
		}
	}
	return Text{fmt.Sprintf("Answer with /approve or /deny (#%d).", id), fmt.Sprintf("请回复 /approve（同意）或 /deny（拒绝）（#%d）。", id)}
}

// OnBehalfOf heads what reaches an owner from a task that has no chat of its own.
func OnBehalfOf(who string, t Text) Text {
	return Join("\n", Text{"For `" + who + "`:", "来自 `" + who + "`："}, t)
}

// AnswerLabels are the words on a question's buttons.
func AnswerLabels() (approve, always, deny Text) {
	return Text{"Approve", "同意"}, Text{"Always", "始终同意"}, Text{"Deny", "拒绝"}
}

// Numbered is a question in a list.
func Numbered(id int64, question Text) Text {
	return Join(" ", Verbatim(fmt.Sprintf("#%d", id)), question)
}

// WhichQuestion answers a bare answer where several questions are open.
func WhichQuestion(questions []Text) Text {
	head := Text{"Several questions are open. Add the number of the one that you mean:", "有多个待批准的请求，请在命令后加上编号："}
	return Join("\n", head, Join("\n", questions...))
}

// NoQuestion answers an answer that has no question.
func NoQuestion() Text {
	return Text{"No such question is open: it was answered already, or it has lapsed.", "没有待批准的请求：可能已答复或已过期。"}
}

// AnswerTooEarly answers a bare answer that is older than the open question.
func AnswerTooEarly(id int64) Text {
	return Text{
		fmt.Sprintf("Not counted: question #%d was asked after you sent this. Read it, then answer again with its number.", id),
		fmt.Sprintf("未生效：请求 #%d 是在你发出这条消息之后才提出的。请先看一下，再带上编号答复。", id),
	}
}

// Answered confirms an answer.
func Answered(approved, remembered bool) Text {
	switch {
	case remembered:
		return Text{"Approved, and remembered.", "已同意，以后不再询问。"}
	case approved:
		return Text{"Approved.", "已同意。"}
	}
	return Text{"Denied.", "已拒绝。"}
}

// NotRemembered follows an approval with "always" of a question that is asked each time.
func NotRemembered() Text {
	return Text{"That holds only this once: this kind of question cannot be remembered.", "仅本次有效：这类请求无法记住，下次仍会询问。"}
}

// DeedAskedPrivately stands, in a group, for a deed that would quote the screen.
var DeedAskedPrivately = Text{"the step that I asked the owner about", "我向主人请示的那一步"}

// WithDraftLeft adds to a deed that was not done that its text was typed already.
func WithDraftLeft(deed Text, draft string) Text {
	return phoneText("%s. What was typed may still be in the box: %s", "%s。已输入的内容可能还留在输入框里：%s", deed, Verbatim(shownInline(draft)))
}

// NotDone lists what an owner denied, and is empty if they denied nothing.
func NotDone(deeds []Text) Text {
	return headedList(Text{"Not done, since it was denied:", "以下操作被拒绝，未执行："}, deeds)
}

func headedList(head Text, items []Text) Text {
	if len(items) == 0 {
		return Text{}
	}
	return Join("\n- ", append([]Text{head}, items...)...)
}

// WhatAYesGrants goes with each question of a job's trial.
func WhatAYesGrants(grantable bool) Text {
	if grantable {
		return Text{"This is a trial: a yes also lets the job do this from now on.", "这是试运行：同意后，该任务今后可以直接这样做。"}
	}
	return Text{"No grant can hold this, so a scheduled run will stop here.", "这一步无法加入授权，定时运行会停在这里。"}
}

// Remembered lists the answers of "always".
func Remembered(values []string) Text {
	if len(values) == 0 {
		return Text{"Nothing is approved for always.", "没有“始终同意”的记录。"}
	}
	return Join("\n", headedList(Text{"Approved for always:", "始终同意："}, literals(values)),
		Text{"To be asked again, send /approvals forget and one of these.", "发送 /approvals forget 加上其中一项，即可恢复询问。"})
}

func literals(words []string) (texts []Text) {
	for _, word := range words {
		texts = append(texts, Literal(word))
	}
	return texts
}

// Forgot answers the taking back of an "always".
func Forgot(value string, found bool) Text {
	if found {
		return phoneText("I will ask again about %s.", "今后会重新询问 %s。", Literal(value))
	}
	return phoneText("Nothing is remembered for %s. /approvals lists what is.", "没有 %s 的记录，可用 /approvals 查看。", Literal(value))
}

// OnlyInDirectChat refuses, in a group, a command that shows what is the owner's.
func OnlyInDirectChat() Text {
	return Text{"Send me that in a direct chat.", "请在私聊中发送这条命令。"}
}
