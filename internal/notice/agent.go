package notice

import "fmt"

// AgentStepLimit says that a turn used up its model calls.
func AgentStepLimit(steps int) Text {
	return Text{
		fmt.Sprintf("Stopped after %d steps; the task is not finished. Tell me to go on, or split it into smaller tasks.", steps),
		fmt.Sprintf("已达到 %d 步的上限，任务还没有完成。可以让我继续，或把它拆成几个小任务。", steps),
	}
}

// AgentNoAnswer says that a model gave nothing to show.
func AgentNoAnswer(model string) Text {
	return Text{
		fmt.Sprintf("%s gave no usable answer. Try /retry, or another model with /model.", model),
		fmt.Sprintf("%s 没有给出可用的回答。可以用 /retry 重试，或用 /model 换一个模型。", model),
	}
}

// AgentOutputLimit says that an answer is incomplete.
func AgentOutputLimit() Text {
	return Text{
		"The answer was cut off at the output limit. Ask for less at a time, or raise the limit with /policy.",
		"回答因达到输出上限而中断。请分几次问，或用 /policy 提高上限。",
	}
}

// AgentCallNotRun warns that a reply may claim work that was not done.
func AgentCallNotRun() Text {
	return Text{
		"Note: the model's tool call could not be run, so nothing was done.",
		"注意：模型的工具调用无法执行，实际上没有进行任何操作。",
	}
}

// AgentUnreadableScreen says that a screen needed a vision model.
func AgentUnreadableScreen() Text {
	return Text{
		"Note: a screen had no readable text, and no vision model is configured to look at it. Set routing.vision.model.",
		"注意：有一个界面读不到文字，而且没有配置能看图的视觉模型。请设置 routing.vision.model。",
	}
}

// AgentCannotSeeImage says that a picture needed a vision model.
func AgentCannotSeeImage(model string) Text {
	return Text{
		"Note: a picture was not seen, since " + model + " did not take it. routing.vision.model names a model for pictures.",
		"注意：" + model + " 不接受图片，所以有图片没有看到。可用 routing.vision.model 指定看图的模型。",
	}
}

// AgentSummaryCutOff says that a summary is of no use.
func AgentSummaryCutOff(model string) Text {
	return Text{
		"The summary from " + model + " was too long and would be cut off, so the history is kept as it was. " +
			"Try again, or pick another model with /model.",
		model + " 写的摘要过长，会被截断，所以对话历史保持原样。可以重试，或用 /model 换一个模型。",
	}
}

// AgentCannotHear says that voice needs a model of its own.
func AgentCannotHear() Text {
	return Text{
		"Voice messages need a transcription model, and none is configured. Type the message, or set routing.transcription.",
		"语音消息需要语音转写模型，目前没有配置。请改用文字，或设置 routing.transcription。",
	}
}

// AgentExpertFailed says that a reply was written without the expert that was asked.
func AgentExpertFailed(expert string, why Text) Text {
	return Join(" ", Text{"Note: the " + expert + " expert failed.", "注意：" + expert + " 专家调用失败。"}, why)
}
