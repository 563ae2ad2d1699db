package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const withSearch = `{tools: {web: {search: {provider: "searxng", baseUrl: "http://127.0.0.1:1"}}}}`

func TestReferenceListsEveryTool(t *testing.T) {
	h := newHarness(t, withSearch)
	doc := contents(filepath.Join(testenv.Root(t), "docs", "tools.md"))
	documented := regexp.MustCompile("(?m)^\\| `\\w+` \\| `\\w+\\(.*?\\)`").FindAllString(doc, -1)
	var real []string
	for _, tool := range h.box.Tools(h.box.Toolsets()) {
		var schema struct {
			Required   []string
			Properties map[string]json.RawMessage
		}
		check(t, json.Unmarshal(tool.Schema, &schema))
		args := slices.Clone(schema.Required)
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			if !slices.Contains(schema.Required, name) {
				args = append(args, name+"?")
			}
		}
		real = append(real, fmt.Sprintf("| `%s` | `%s(%s)`", tool.Toolset, tool.Name, strings.Join(args, ", ")))
	}
	if !slices.Equal(documented, real) {
		t.Errorf("the rows of docs/tools.md should start:\n%s", strings.Join(real, "\n"))
	}
}

func TestDefaultsAreSmallAndChangeNothing(t *testing.T) {
	h := newHarness(t, withSearch)
	size := 0
	for _, tool := range h.box.Tools(h.cfg.Tools.Toolsets) {
		if slices.Contains([]string{"exec", "write_file", "read_file", "config_set"}, tool.Name) {
			t.Errorf("%s is on by default", tool.Name)
		}
		if !tool.OnDemand {
			size += len(fmt.Sprintf(`{"type":"function","function":{"name":%q,"description":%q,"parameters":%s}},`, tool.Name, tool.Description, tool.Schema))
		}
	}
	prompt := len(h.box.memory.Prompt()) + len(h.box.skills.Prompt())
	t.Logf("tools: %d bytes; prompt: %d bytes", size, prompt)
	if size > 1500 || prompt > 2300 {
		t.Error("the first request would outgrow its share")
	}
}

func TestDeniedToolIsNeverOffered(t *testing.T) {
	h := newHarness(t, `{tools: {deny: ["web_*"]}}`)
	h.fails("web_fetch", `{}`, "not offered")
}

func TestGuestGetsNothingAndIsAudited(t *testing.T) {
	h := newHarness(t, `{}`)
	h.wants("memory_save", with("text", "my locker is 12"), "Saved")
	h.begin(store.Turn{Session: "feishu:a", Kind: store.KindMessage})
	h.fails("memory_search", with("query", "locker"), "only an owner")
	entries, err := h.store.AuditTrail(t.Context(), h.task.ID, 10)
	if err != nil || len(entries) != 1 || entries[0].Tool != "memory_search" || !strings.Contains(entries[0].Result, "only an owner") {
		t.Errorf("audit = %+v, %v", entries, err)
	}
}

func TestBadArgumentsNameTheCause(t *testing.T) {
	h := newHarness(t, `{}`)
	h.fails("write_file", with("path", "a"), "content is required")
	h.fails("read_file", `{"path":[7]}`, "want string, not array")
	h.fails("read_file", `[]`, "JSON object")
	h.fails("todo", with("action", "clear"), "want list, add")
	h.journalIs()
}

func TestMemoryToolsStayInTheirChat(t *testing.T) {
	h := newHarness(t, `{}`)
	h.wants("memory_save", with("text", "公司在望京"), "Saved")
	h.wants("memory_save", `{"text":"公司在西二旗","replaces":"望京"}`, "Saved")
	if got := h.wants("memory_get", `{}`, "西二旗"); strings.Contains(got, "望京") {
		t.Errorf("the outdated entry stayed: %q", got)
	}
	h.wants("memory_search", with("query", "我的公司在哪里"), "西二旗")
	h.wants("todo", `{"action":"add","text":"buy milk"}`, "- [ ] buy milk")
	h.wants("todo", `{"action":"done","text":"MILK"}`, "- [x] buy milk")
	h.fails("todo", `{"action":"remove","text":"eggs"}`, "no entry")
	h.journalIs(store.OpSucceeded, store.OpSucceeded, store.OpSucceeded, store.OpSucceeded, store.OpFailed)
	h.chat("feishu:b")
	h.wants("memory_search", with("query", "公司"), "Nothing")
}

func TestConfigToolsHideSecretsAndSetOnlyHarmlessKeys(t *testing.T) {
	h := newHarness(t, `{channels: {discord: {token: "discord-token-123456"}}}`)
	if got := h.wants("config_get", `{}`, "discord"); strings.Contains(got, "123456") {
		t.Errorf("the token shows: %s", got)
	}
	h.fails("config_set", `{"key":"device.approvals.act","value":"allow"}`, "only by the owner")
	h.fails("config_set", `{"key":"logging.level","value":"${OPENAI_API_KEY}"}`, "plain word")
	h.wants("config_set", `{"key":"channels.discord.progress","value":false}`, "Saved")
	h.wasAsked(`channels.discord.progress to "false"`)
	h.wants("config_get", with("key", "channels.discord.progress"), "false")
	h.fails("config_set", `{"key":"logging.level","value":"loud"}`, "logging.level")
}

func TestFilesAreWrittenOnlyWithApproval(t *testing.T) {
	h := newHarness(t, `{}`)
	h.wants("write_file", `{"path":"笔记/a.txt","content":"one\r\ntwo\r\n"}`, "Wrote")
	h.wasAsked("Create")
	h.wants("edit_file", `{"path":"笔记/a.txt","old_text":"one\ntwo","new_text":"1\n2"}`, "Edited")
	h.fails("edit_file", `{"path":"笔记/a.txt","old_text":"\n","new_text":""}`, "occurs 2 times")
	h.wants("list_dir", with("path", "笔记"), "a.txt (6 bytes)")
	h.wants("read_file", with("path", h.file("笔记/a.txt")), "1\n2\n")
	h.answer = access.Deny
	h.fails("write_file", `{"path":"笔记/a.txt","content":""}`, "denied")
	h.wasAsked("Overwrite")
	if got := contents(h.file("笔记/a.txt")); got != "1\r\n2\r\n" {
		t.Errorf("the file holds %q", got)
	}
	h.journalIs(store.OpSucceeded, store.OpSucceeded)

	h.job(store.Grant{Targets: []string{"file:log.txt"}})
	h.wants("write_file", `{"path":"./log.txt","content":"x"}`, "Wrote")
	h.fails("write_file", `{"path":"other.txt","content":"x"}`, "outside the job's grant")
}

func TestFileToolsCannotLeaveTheirFolder(t *testing.T) {
	h := newHarness(t, `{}`)
	outside := t.TempDir()
	put(t, filepath.Join(outside, "key"), "private")
	check(t, os.Symlink(outside, h.file("dir")))
	check(t, os.Symlink("../../config/openclaw.json", h.file("link")))
	for path, want := range map[string]string{
		"../../config/openclaw.json": "outside", filepath.Join(outside, "key"): "outside", "dir/key": "escapes", "link": "escapes", "dir": "escapes",
	} {
		for tool, more := range map[string]string{
			"read_file": "", "list_dir": "", "write_file": `,"content":"x"`, "edit_file": `,"old_text":"private","new_text":"x"`,
		} {
			h.fails(tool, fmt.Sprintf(`{"path":%q%s}`, path, more), want)
		}
	}
	if len(h.asked) > 0 || contents(filepath.Join(outside, "key")) != "private" {
		t.Errorf("asked %q, or changed the file", h.asked)
	}
}

func TestLongFileIsReadInPagesWithoutSecrets(t *testing.T) {
	h := newHarness(t, `{}`)
	text := strings.Repeat("a", pageSize-8) + secret + strings.Repeat("汉字", 5000)
	put(t, h.file("long"), text)
	var got strings.Builder
	for offset := "0"; offset != ""; {
		page, rest, _ := strings.Cut(h.wants("read_file", `{"path":"long","offset":`+offset+`}`, ""), "\n[")
		got.WriteString(page)
		_, rest, _ = strings.Cut(rest, "offset ")
		offset = strings.TrimSuffix(rest, "]")
	}
	if got.String() != h.cfg.Redact(text) || strings.Contains(got.String(), secret) {
		t.Error("the pages do not add up to the masked file")
	}
	put(t, h.file("gbk"), "\xc4\xe3\xba\xc3 x")
	h.fails("edit_file", `{"path":"gbk","old_text":"x","new_text":"y"}`, "encoding")
}

func TestDocumentedSettingsAreUnderstood(t *testing.T) {
	doc := contents(filepath.Join(testenv.Root(t), "docs", "tools.md"))
	examples := regexp.MustCompile("(?s)```json5\n(.*?)```").FindAllStringSubmatch(doc, -1)
	if len(examples) == 0 {
		t.Fatal("docs/tools.md has no examples")
	}
	for _, example := range examples {
		home := t.TempDir()
		put(t, filepath.Join(home, "config", "openclaw.json"), regexp.MustCompile(`\$\{\w+\}`).ReplaceAllString(example[1], secret))
		cfg, err := config.Load(config.Options{Home: home, Getenv: func(string) string { return "" }})
		check(t, err)
		if warnings := strings.Join(cfg.Warnings, "\n"); strings.Contains(warnings, "tools.") || strings.Contains(warnings, "mcp.") {
			t.Errorf("%s gives: %s", example[1], warnings)
		}
	}
}
