package notice

import "fmt"

// BudgetUnknownPolicy lists the policies.
func BudgetUnknownPolicy(name string) Text {
	return Text{
		fmt.Sprintf("There is no policy %q. Choose safe, standard or yolo.", name),
		fmt.Sprintf("没有 %q 这个策略。请选择 safe、standard 或 yolo。", name),
	}
}

// BudgetRunCap says that a run stopped at its policy's cap.
func BudgetRunCap(policy string, limit, spent float64, scheduled bool) Text {
	fix := Text{"/policy changes it.", "可用 /policy 调整。"}
	if scheduled {
		key := "policies." + policy + ".maxYuan"
		fix = Text{"For jobs, " + key + " in the config changes it.", "定时任务的预算由配置中的 " + key + " 决定。"}
	}
	return Join(" ", Text{
		fmt.Sprintf("Stopped before finishing: another model call could pass the %s policy's budget "+
			"of ¥%g a run (¥%.2f spent).", policy, limit, spent),
		fmt.Sprintf("任务未完成，已停止：再调用模型可能超出 %s 策略每次 ¥%g 的预算（已用 ¥%.2f）。", policy, limit, spent),
	}, fix)
}

// BudgetGuessedPrice says that an amount rests on a guess.
func BudgetGuessedPrice(model string) Text {
	return Text{
		fmt.Sprintf("The price of %s is a guess: run `hermesd models refresh`, or give its cost in the config.", model),
		fmt.Sprintf("%s 的价格是估计的：请运行 `hermesd models refresh`，或在配置中填写它的 cost。", model),
	}
}

// SpentOnAGuess follows an amount, part of which rests on a guessed price. It is zero if none does.
func SpentOnAGuess(yuan float64) Text {
	if yuan == 0 {
		return Text{}
	}
	return Text{fmt.Sprintf(" (¥%.2f of it at a guessed price)", yuan), fmt.Sprintf("（其中 ¥%.2f 按估计的价格计算）", yuan)}
}

// BudgetDailyCap says that today's budget is spent.
func BudgetDailyCap(limit float64) Text {
	return Text{
		fmt.Sprintf("Stopped: another model call could pass the daily budget of ¥%g. "+
			"It starts again at midnight, and policies.dailyYuan in the config raises it.", limit),
		fmt.Sprintf("已停止：再调用模型可能超出今天 ¥%g 的预算。零点后恢复，也可以在配置中调高 policies.dailyYuan。", limit),
	}
}

// BudgetGuestCap tells a guest that there is no more for today.
func BudgetGuestCap() Text {
	return Text{
		"Stopped: this would pass your daily budget as a guest. It starts again at midnight.",
		"已停止：这会超出你作为访客今天的预算。零点后恢复。",
	}
}

// BudgetGuestReachedCap tells an owner that a guest was stopped.
func BudgetGuestReachedCap(guest string, limit float64) Text {
	return Text{
		fmt.Sprintf("The guest `%s` has reached the daily budget of ¥%g for one guest. "+
			"policies.guestDailyYuan in the config raises it.", guest, limit),
		fmt.Sprintf("访客 `%s` 已达到每位访客每天 ¥%g 的预算。可以在配置中调高 policies.guestDailyYuan。", guest, limit),
	}
}

// BudgetGuestsReachedCap tells an owner that all guests were stopped.
func BudgetGuestsReachedCap(limit float64) Text {
	return Text{
		fmt.Sprintf("Guests together have reached ¥%g today, which is their half of the daily budget. "+
			"policies.dailyYuan in the config raises it.", limit),
		fmt.Sprintf("访客今天合计已达到 ¥%g，即每日预算中属于访客的一半。可以在配置中调高 policies.dailyYuan。", limit),
	}
}
