package notice

import "fmt"

// AskExec asks whether a command may run.
func AskExec(command, backend, dir string) Text {
	where := backend + ", " + shownInline(dir)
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
		fmt.Sprintf("%s the file %s with %d bytes?\n%s", en, shownInline(path), size, shown(preview)),
		fmt.Sprintf("%s文件 %s（%d 字节）吗？\n%s", zh, shownInline(path), size, shown(preview)),
	}
}

// AskEditFile asks whether a passage of a file may be replaced.
func AskEditFile(path, before, after string) Text {
	return Text{
		fmt.Sprintf("In the file %s, replace\n%s\nwith\n%s", shownInline(path), shown(before), shown(after)),
		fmt.Sprintf("在文件 %s 中，把\n%s\n替换为\n%s", shownInline(path), shown(before), shown(after)),
	}
}

// AskSetConfig asks whether a setting may change.
func AskSetConfig(key, value string) Text {
	return Text{
		fmt.Sprintf("Set %s to %s in the configuration?", key, shownInline(value)),
		fmt.Sprintf("把配置项 %s 改为 %s 吗？", key, shownInline(value)),
	}
}

// AskInstallSkill asks whether a skill may be installed, with the registry's verdict.
func AskInstallSkill(name, version, verdict string, passed bool) Text {
	name, version = bare(name), shownInline(fmt.Sprintf("%.40s", version))
	en, zh := "WARNING: it has not passed ClawHub's security scan", "警告：它没有通过 ClawHub 的安全扫描"
	if passed {
		en, zh = "It passed ClawHub's security scan", "它已通过 ClawHub 的安全扫描"
	}
	return Text{
		fmt.Sprintf("Install the skill %s, version %s? %s. The verdict:\n%s", name, version, en, shown(verdict)),
		fmt.Sprintf("安装技能 %s（版本 %s）吗？%s。结论：\n%s", name, version, zh, shown(verdict)),
	}
}

// AskPluginTool asks whether a plugin's tool may be called.
func AskPluginTool(plugin, tool, arguments string) Text {
	return Text{
		fmt.Sprintf("Call the tool %s of the plugin %s?\n%s", shownInline(tool), plugin, shown(arguments)),
		fmt.Sprintf("调用插件 %s 的工具 %s 吗？\n%s", plugin, shownInline(tool), shown(arguments)),
	}
}
