package tools

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/sim/hubsim"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func TestSkillNarrowsTheTurnToItsAllowedTools(t *testing.T) {
	h := newHarness(t, `{}`)
	dir := h.cfg.Home.Workspace("skills", "reader")
	put(t, dir+"/SKILL.md", "---\ndescription: Reads.\nallowed-tools: todo, memory_*\n---\nSee {baseDir}/more.md")
	put(t, dir+"/more.md", "details")
	h.box.skills.Refresh()
	h.wants("skills_use", with("name", "check-in"), "签到")
	h.wants("list_dir", `{}`, "empty")
	h.wants("skills_use", with("name", "Reader"), "See "+dir+"/more.md")
	h.wants("skills_use", fmt.Sprintf(`{"name":"reader","file":%q}`, dir+"/more.md"), "details")
	h.fails("skills_use", `{"name":"reader","file":"../../../config/openclaw.json"}`, "invalid")
	h.wants("memory_get", `{}`, "empty")
	h.fails("list_dir", `{}`, "not offered")
}

func TestSkillIsInstalledOnlyAfterTheOwnerSeesItsVerdict(t *testing.T) {
	archive := hubsim.Zip(map[string]string{"SKILL.md": "---\ndescription: Tells the weather.\n---\nLook outside."})
	private := serve(t, hubsim.New().ServeHTTP)
	hub := hubsim.New(
		hubsim.Skill{Owner: "ann", Slug: "weather", Version: "1.0.0", Summary: "Forecasts", Archive: archive},
		hubsim.Skill{Slug: "odd", Version: "1", Status: "suspicious", Archive: archive},
		hubsim.Skill{Slug: "bad", Version: "1", Status: "malicious", Archive: archive},
		hubsim.Skill{Slug: "inward", Version: "1", DownloadURL: private},
	)
	h := newHarness(t, fmt.Sprintf(`{skills: {hub: {url: %q}}}`, serve(t, hub.ServeHTTP)))
	h.wants("skills_search", with("query", "forecast"), "@ann/weather 1.0.0: Forecasts")
	h.fails("skills_install", with("name", "bad"), "malicious")
	h.fails("skills_install", with("name", "inward"), "private or local")
	h.answer = access.Deny
	h.fails("skills_install", with("name", "odd"), "denied")
	h.wasAsked("WARNING")
	h.wasAsked("suspicious")
	if hub.Downloads() > 0 {
		t.Error("a refused skill was downloaded")
	}
	h.answer = access.Approve
	h.wants("skills_install", with("name", "@ann/weather"), "Installed weather 1.0.0")
	h.wasAsked("It passed")
	h.wants("skills_use", with("name", "weather"), "Look outside.")
	h.journalIs(store.OpFailed, store.OpSucceeded)
}

func TestManifestsOfEachTypeBecomeTools(t *testing.T) {
	_, h := startCounter(t, `allow: ["*"]`)
	h.settled()
	for id, rest := range map[string]string{
		"save": `"type":"Composite","steps":[{"tool":"regex_extract","args":{"text":"{{text}}","pattern":"\\d{2}"}},
			{"tool":"write_file","args":{"path":"n","content":"{{prev_output}} in {{text}}"}}]`,
		"greet":  `"type":"Prompt","prompt":"Translate: {{ text }}"`,
		"length": `"type":"Script","script":"return input.text.length"`,
		"count":  `"type":"Connector","server":"c","tool":"count"`,
		"typo":   `"type":"Connector","tool":"ui.tapp"`,
		"loop":   `"type":"Connector","tool":"skill_loop"`,
	} {
		put(t, h.cfg.Home.Workspace("skills", id+".json"), `{"id":"`+id+`","params":["text"],`+rest+`}`)
	}
	if faults := h.box.skills.Refresh(); len(faults) != 2 || !strings.Contains(errors.Join(faults...).Error(), `typo.json:1: there is no tool "ui_tapp"`) {
		t.Errorf("faults = %v", faults)
	}
	const tricky = `42", "path": "x {{text}}`
	h.wants("skill_save", with("text", tricky), "Wrote")
	h.wasAsked(`Create the file "n"`)
	if got := contents(h.file("n")); got != "42 in "+tricky {
		t.Errorf("the file holds %q", got)
	}
	h.fails("skill_save", with("text", "none"), "step 1 of 2")
	h.wants("skill_greet", with("text", "你好"), "Translate: 你好")
	h.wants("skill_length", with("text", `");x`), "4")
	h.wants("skill_count", with("text", "a"), `1 {"text":"a"}`)
}
