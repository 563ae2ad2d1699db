package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	prom "github.com/prometheus/common/model"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
	"github.com/hermesgateway/hermes-gateway/internal/web"
)

func TestTaskMakesOneRoutedCallWithoutTools(t *testing.T) {
	h := newHarness(t, turnOnWiFi("<think>easy</think>Four."))
	res := h.do("POST /task", h.api, "\ufeff{\"prompt\": \"2+2? "+world.ModelKey+"\",\r\n\"policy\": \"safe\"}\r\n")
	res.want(t, http.StatusOK, `{"routing":{"label":"default"},"result":{"model":"openai/scripted","content":"Four."}}`)
	if r := h.lastPrompt(); h.Model.Stats().Calls != 1 || len(r.Tools) > 0 || r.MaxTokens > 4096 || strings.Contains(r.Prompt(), world.ModelKey) {
		t.Errorf("%d calls, the last with %d tools, %d tokens and %q", h.Model.Stats().Calls, len(r.Tools), r.MaxTokens, r.Prompt())
	}
	for body, cause := range map[string]string{
		`{"prompt":" "}`: "prompt is empty", `{"prompt":"hi","policy":"lavish"}`: "lavish",
		`{"prompt":3}`: "prompt cannot be a JSON number", `[]`: "the body cannot be a JSON array", `prompt=hi`: "as JSON", ``: "as JSON",
	} {
		h.do("POST /task", h.api, body).want(t, http.StatusBadRequest, cause)
	}
	h.Model.SetScript(func(modelsim.Request) modelsim.Reply {
		return modelsim.Fail(http.StatusUnauthorized, "bad key "+world.ModelKey)
	})
	if res = h.do("POST /task", h.api, `{"prompt":"hi"}`); res.status != http.StatusBadGateway || strings.Contains(res.body, world.ModelKey) {
		t.Errorf("a failing model gave %d %s", res.status, res.body)
	}
}

func TestStatsHideOtherTokensSessions(t *testing.T) {
	h := newHarness(t, turnOnWiFi("hi"))
	h.do(completions, h.api, chatBody("hello", `"user":"ann"`)).want(t, http.StatusOK, "hi")
	for token, sessions := range map[string]int{h.api: 1, h.admin: 1, h.token("other", access.ScopeAPI): 0} {
		stats := decode[control.Stats](t, h.do("GET /stats?days=1", token, "").body)
		if stats.Total.Calls != 1 || stats.Total.PromptTokens == 0 || len(stats.BySession) != sessions {
			t.Errorf("got %+v, want one call and %d sessions", stats, sessions)
		}
	}
	h.do("GET /stats?days=week", h.api, "").want(t, http.StatusBadRequest, "days must be")
}

// scrape reads text with Prometheus's own parser, and names each sample "family label".
func scrape(t *testing.T, text string) map[string]float64 {
	t.Helper()
	parser := expfmt.NewTextParser(prom.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	samples := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			key := []string{name}
			for _, label := range m.GetLabel() {
				key = append(key, label.GetValue())
			}
			samples[strings.Join(key, " ")] = m.GetGauge().GetValue() + m.GetCounter().GetValue()
		}
	}
	return samples
}

func TestMetricsAreTrueAndSpareThePhone(t *testing.T) {
	h := newHarness(t, turnOnWiFi("hi"))
	h.do(completions, h.api, chatBody("hello")).want(t, http.StatusOK, "hi")
	got := scrape(t, h.do("GET /metrics", h.api, "").body)
	for name, want := range map[string]float64{
		"hermesd_turns_total": 1, "hermesd_turns_ended_last_hour done": 1, "hermesd_turns_ended_last_hour failed": 0, "hermesd_turns_open": 0,
		"hermesd_model_calls_today openai/scripted": 1, "hermesd_phone_connected": 1, "hermesd_phone_battery_ratio": 0.8, "hermesd_database_writable": 1,
	} {
		if value, ok := got[name]; !ok || value != want {
			t.Errorf("%s is %v (present: %v), want %v", name, value, ok, want)
		}
	}
	before := h.Phone.Commands()
	h.do("GET /metrics", h.api, "").want(t, http.StatusOK, `hermesd_platform_connected{account="feishu"}`)
	if after := h.Phone.Commands(); after != before {
		t.Errorf("a second scrape sent the phone %d commands", after-before)
	}
}

func TestALabelStaysALabel(t *testing.T) {
	const name = "a\"} 1\nb\\ 模型"
	if got := scrape(t, web.Expose("x", "model", name, 2)); len(got) != 1 || got["x "+name] != 2 {
		t.Errorf("got %v", got)
	}
}
