package commands

import (
	"context"
	"regexp"
	"strings"

	"github.com/hermesgateway/hermes-gateway/cron"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// maxScheduleWords bounds the search for where a schedule ends.
const maxScheduleWords = 12

// A flag's value runs to the next flag, so that nothing needs quotes in a chat.
// Phone keyboards turn two hyphens into a dash.
var flagStart = regexp.MustCompile(`(?:^|\s)(?:--|—|–)([a-z][a-z-]*)=?`)

func (c call) cron(ctx context.Context) (notice.Text, error) {
	verb, rest := cutWord(c.args)
	r := control.JobRequest{From: c.turn}
	subject, err := readFlags(rest, &r)
	if err != nil {
		return notice.Text{}, err
	}
	r.Job = subject
	switch verb = strings.ToLower(verb); {
	case verb == "" || verb == "list":
		return c.listJobs(ctx)
	case subject == "":
	case verb == "add":
		schedule, prompt := c.splitJob(subject)
		r.Schedule, r.Prompt = &schedule, &prompt
		return card(c.AddJob(ctx, r))
	case verb == "edit":
		return card(c.EditJob(ctx, r))
	case verb == "resume":
		return card(c.ResumeJob(ctx, r))
	case verb == "skip":
		r.Job, r.Date = cutWord(subject)
		return card(c.SkipJob(ctx, r))
	case verb == "pause":
		job, err := c.PauseJob(ctx, r)
		return notice.JobPausedByOwner(job.ID), err
	case verb == "remove":
		job, err := c.RemoveJob(ctx, r)
		return notice.JobRemoved(job.ID, job.Name), err
	case verb == "run", verb == "trial":
		r.Attended = verb == "trial"
		_, err := c.RunJob(ctx, r)
		return notice.JobStarted(), err
	case verb == "runs":
		return c.listRuns(ctx, subject)
	}
	return notice.Text{}, notice.Fail(notice.CronUsage())
}

func card(job control.Job, err error) (notice.Text, error) { return notice.Verbatim(job.Card), err }

// readFlags fills r, and returns the text before the first flag.
func readFlags(text string, r *control.JobRequest) (string, error) {
	texts := map[string]**string{
		"schedule": &r.Schedule, "prompt": &r.Prompt, "name": &r.Name, "tz": &r.Zone, "deliver": &r.Deliver, "proof": &r.Proof, "grace": &r.Grace,
	}
	flags, values := flagStart.FindAllStringSubmatch(text, -1), flagStart.Split(text, -1)
	for i, flag := range flags {
		switch name, value := flag[1], unquote(values[i+1]); {
		case texts[name] != nil:
			*texts[name] = &value
		case name == "allow-app":
			r.Apps = append(r.Apps, value)
		case name == "toolset":
			r.Toolsets = append(r.Toolsets, value)
		case name == "only-changes":
			r.OnlyChanges = new(value != "false")
		default:
			return "", notice.Fail(notice.CronUsage())
		}
	}
	return strings.TrimSpace(values[0]), nil
}

func unquote(s string) string {
	s = strings.TrimSpace(s)
	for _, quotes := range [][2]string{{`"`, `"`}, {"“", "”"}, {"'", "'"}} {
		if inner, ok := strings.CutPrefix(s, quotes[0]); ok && strings.Index(inner, quotes[1]) == len(inner)-len(quotes[1]) {
			return strings.TrimSuffix(inner, quotes[1])
		}
	}
	return s
}

// splitJob cuts at a bar, or else after the most words that make a schedule.
func (c call) splitJob(text string) (schedule, prompt string) {
	if schedule, prompt, ok := strings.Cut(strings.Replace(text, "｜", "|", 1), "|"); ok {
		return unquote(schedule), unquote(prompt)
	}
	schedule, prompt = text, text // the scheduler says what is wrong with it
	for n, rest := 0, text; n < maxScheduleWords && rest != ""; n++ {
		_, rest = cutWord(rest)
		head := unquote(strings.TrimSuffix(text, rest))
		if _, err := c.Cron.Plan(cron.Spec{Schedule: head, Prompt: text}); err == nil {
			schedule, prompt = head, unquote(rest)
		}
	}
	return schedule, prompt
}

func (c call) listJobs(ctx context.Context) (notice.Text, error) {
	jobs, err := c.JobsVisibleTo(ctx, c.turn)
	if len(jobs) == 0 {
		return notice.Join("\n", notice.NoJobs(), notice.CronUsage()), err
	}
	var lines []notice.Text
	for _, j := range jobs {
		lines = append(lines, notice.JobListLine(j.ID, j.Name, j.Schedule, j.State, j.Next))
	}
	return notice.Join("\n", lines...), err
}

func (c call) listRuns(ctx context.Context, job string) (notice.Text, error) {
	runs, err := c.JobRuns(ctx, control.Query{Name: job, Limit: 10, From: c.turn})
	if len(runs) == 0 {
		return notice.NoRuns(), err
	}
	var lines []notice.Text
	for _, r := range runs {
		lines = append(lines, notice.RunListLine(r.Due, r.Result, r.Delivery, r.Detail))
	}
	return notice.Join("\n", lines...), err
}
