package notice

import (
	"fmt"
	"strings"
	"time"
)

// FromBeforeRestore ends a turn that a restored database cannot vouch for.
func FromBeforeRestore() Text {
	return Text{
		"This is from before hermesd's database was restored. It may have been done already, so I did not do it now. " +
			"Ask again if you still want it.",
		"这是 hermesd 数据库恢复之前的请求，可能已经做过，所以这次没有执行。如果仍然需要，请再发一次。",
	}
}

// Restored says that the database is from a backup or a copy, as of a time that may be zero.
func Restored(asOf time.Time) Text {
	return Join("", Text{"hermesd's database was restored from a backup or a copy.", "hermesd 的数据库已从备份或副本恢复。"}, lastChange(asOf))
}

// CommitsLost says that the database went back in time by itself.
func CommitsLost(asOf time.Time) Text {
	return Join("", Text{
		"hermesd's database has lost its latest changes, so it counts as restored.", "hermesd 的数据库丢失了最近的改动，因此视同已恢复。",
	}, lastChange(asOf))
}

// BegunAnew says that the database is empty.
func BegunAnew() Text {
	return Text{
		"hermesd's database was damaged or deleted, and it has begun an empty one. " +
			"To get it back, stop hermesd and run `hermesd restore FILE`.",
		"hermesd 的数据库已损坏或被删除，现在用的是空数据库。如需找回，请先停止 hermesd，再运行 `hermesd restore FILE`。",
	}
}

func lastChange(at time.Time) Text {
	if at.IsZero() {
		return Text{}
	}
	when := at.Format(time.DateTime)
	return Text{" It knows nothing after " + when + ".", "它没有 " + when + " 之后的记录。"}
}

// CheckAfterRestore is what an owner should look at.
func CheckAfterRestore() Text {
	return Text{
		"Check `hermesd cron list`, `token list` and `pairing list`.",
		"请检查 `hermesd cron list`、`token list` 和 `pairing list`。",
	}
}

// A Skipped is a request that was not carried out after a restore.
type Skipped struct {
	At time.Time
	// Job is zero for a message.
	Job  int64
	Text string
}

// SkippedAfterRestore lists the latest of them.
func SkippedAfterRestore(skipped []Skipped) Text {
	const maxLines, maxRunes = 30, 80
	if len(skipped) == 0 {
		return Text{}
	}
	var lines []string
	if len(skipped) > maxLines {
		lines = append(lines, "…")
	}
	for _, s := range skipped[max(len(skipped)-maxLines, 0):] {
		line := s.At.Format("01-02 15:04 ")
		if s.Job != 0 {
			line += fmt.Sprintf("⏰ #%d ", s.Job)
		}
		words := []rune(strings.Join(strings.Fields(s.Text), " "))
		if len(words) > maxRunes {
			words = append(words[:maxRunes], '…')
		}
		lines = append(lines, line+string(words))
	}
	return Join("\n", Text{
		fmt.Sprintf("Not carried out now, since they may have been before (%d):", len(skipped)),
		fmt.Sprintf("以下 %d 项可能已经做过，这次没有执行：", len(skipped)),
	}, Verbatim(shown(strings.Join(lines, "\n"))))
}

// RepliesHeldBack counts the replies that were waiting in a restored database.
func RepliesHeldBack(n int) Text {
	if n == 0 {
		return Text{}
	}
	return Text{
		fmt.Sprintf("Replies held back, since they may have been sent: %d. See `hermesd outbox list`.", n),
		fmt.Sprintf("有 %d 条回复可能已经发过，暂未发送，见 `hermesd outbox list`。", n),
	}
}

// SecondGatewayFault names this gateway, by its machine and home, to an owner who has two.
func SecondGatewayFault(this string) (fault, fix Text) {
	return Text{
			"Another hermesd is using the same bot or phone as the one at `" + this + "`, which left alone what the other had taken.",
			"另一个 hermesd 正与 `" + this + "` 使用同一个机器人或手机，后者没有处理对方已接手的请求。",
		}, Text{
			"Stop one of them, or give each its own bots and phone.",
			"请停掉其中一个，或为它们分别配置机器人和手机。",
		}
}

// LeftToOtherGateway ends a turn that another gateway has answered or begun.
func LeftToOtherGateway() Text {
	return Text{"Another hermesd has taken this, so I left it alone.", "另一个 hermesd 已接手，我没有处理。"}
}

// PhoneHeldByOtherGateway ends a task that cannot have the phone.
func PhoneHeldByOtherGateway() Text {
	return Text{"Another hermesd is using this phone, so I left it alone.", "另一个 hermesd 正在使用这部手机，我没有操作它。"}
}
