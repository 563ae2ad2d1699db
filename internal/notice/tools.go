package notice

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// AskExec asks whether a command may run.
func AskExec(command, backend, dir string) Text {
	where := backend + ", " + strconv.Quote(dir)
	return Text{
		"Run this command (" + where + ")?\n" + shown(command),
		"执行这条命令吗（" + where + "）？\n" + shown(command),
	}
}

// AskWriteFile asks whether a file may be created or replaced.
func AskWriteFile(path, preview string, size int, exists bool) Text {
	en, zh := "Create", "新建"
	if exists {
		en, zh = "Overwrite", "覆盖"
	}
	return Text{
		fmt.Sprintf("%s the file %q with %d bytes?\n%s", en, path, size, shown(preview)),
		fmt.Sprintf("%s文件 %q（%d 字节）吗？\n%s", zh, path, size, shown(preview)),
	}
}

// AskEditFile asks whether a passage of a file may be replaced.
func AskEditFile(path, before, after string) Text {
	return Text{
		fmt.Sprintf("In the file %q, replace\n%s\nwith\n%s", path, shown(before), shown(after)),
		fmt.Sprintf("在文件 %q 中，把\n%s\n替换为\n%s", path, shown(before), shown(after)),
	}
}

// AskSetConfig asks whether a setting may change.
func AskSetConfig(key, value string) Text {
	return Text{
		fmt.Sprintf("Set %s to %q in the configuration?", key, value),
		fmt.Sprintf("把配置项 %s 改为 %q 吗？", key, value),
	}
}

// AskInstallSkill asks whether a skill may be installed, with the registry's verdict.
func AskInstallSkill(name, version, verdict string, passed bool) Text {
	en, zh := "WARNING: it has not passed ClawHub's security scan", "警告：它没有通过 ClawHub 的安全扫描"
	if passed {
		en, zh = "It passed ClawHub's security scan", "它已通过 ClawHub 的安全扫描"
	}
	return Text{
		fmt.Sprintf("Install the skill %s, version %.40q? %s. The verdict:\n%s", name, version, en, shown(verdict)),
		fmt.Sprintf("安装技能 %s（版本 %.40q）吗？%s。结论：\n%s", name, version, zh, shown(verdict)),
	}
}

// AskPluginTool asks whether a plugin's tool may be called.
func AskPluginTool(plugin, tool, arguments string) Text {
	return Text{
		fmt.Sprintf("Call the tool %q of the plugin %s?\n%s", tool, plugin, shown(arguments)),
		fmt.Sprintf("调用插件 %s 的工具 %q 吗？\n%s", plugin, tool, shown(arguments)),
	}
}

// shown fences text that is being approved, so that no part of it can pass for
// our words or hide: invisible characters are spelled out.
func shown(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	// Discord ends a block at any three backticks, however long its fence.
	return "```\n" + strings.ReplaceAll(b.String(), "```", "``\\u0060") + "\n```"
}
