package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/cron"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// CronTool returns the tool by which the model proposes jobs and manages them.
// It has no argument for the chat or the owner: those come from the task.
func CronTool(scheduler *cron.Scheduler) Tool {
	return Tool{
		Name: "cron", Toolset: Cron,
		Description: "Schedule a task or reminder for this chat, or manage one. The owner is asked to approve.",
		Schema: object(
			choice("action", "add", "list", "edit", "pause", "resume", "skip", "run", "trial", "runs", "remove"),
			optional(text("job", "id or name")),
			optional(text("schedule", "0 8 * * *, every 2h, in 30m or an ISO time; for skip, a date")),
			optional(text("prompt", "what to do each time, without the schedule")),
			optional(text("apps", "packages it may use, comma-separated")),
			optional(text("toolsets", "default phone,memory,skills; web if needed")),
			optional(text("zone", "")),
			optional(text("proof", "screen text that proves success")),
			arg{name: "only_changes", optional: true, Type: "boolean"},
		),
		Run: typed(func(ctx context.Context, _ Call, a cronArgs) (string, error) {
			task := access.TaskFrom(ctx)
			switch {
			case task == nil || !task.Turn.Owner:
				return "", errors.New("only an owner can use schedules")
			case task.Turn.Kind == store.KindJob:
				return "", errors.New("a scheduled run cannot create or change jobs. This job is already scheduled: just do the task now")
			}
			return cronCall{scheduler, task, a}.run(ctx)
		}),
	}
}

type cronArgs struct {
	Action, Schedule, Prompt, Zone, Proof, Name string
	Job, Apps, Toolsets                         looseText
	OnlyChanges                                 *bool `json:"only_changes"`
}

// looseText takes the number or list that a model sends where the schema says text.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	var s string
	if json.Unmarshal(data, &s) != nil {
		s = strings.NewReplacer("[", "", "]", "", `"`, "").Replace(string(data))
	}
	*t = looseText(s)
	return nil
}

type cronCall struct {
	scheduler *cron.Scheduler
	task      *access.Task
	cronArgs
}

func (c cronCall) run(ctx context.Context) (string, error) {
	switch c.Action {
	case "add":
		return c.add(ctx)
	case "list":
		return c.list(ctx)
	}
	j, err := c.scheduler.Find(ctx, cmp.Or(string(c.Job), c.Name))
	if err != nil {
		return "", err
	}
	if !j.VisibleTo(c.task.Turn) {
		return "", errors.New("that job belongs to another chat; the owner can manage it in a direct message")
	}
	id := j.ID
	var change func(context.Context) error
	switch c.Action {
	case "runs":
		return c.runs(ctx, j)
	case "edit":
		return c.edit(ctx, j)
	case "pause":
		change = func(ctx context.Context) (err error) { j, err = c.scheduler.Pause(ctx, id); return err }
	case "skip":
		change = func(ctx context.Context) (err error) { j, err = c.scheduler.Skip(ctx, id, c.Schedule); return err }
	case "resume":
		change = func(ctx context.Context) (err error) { j, err = c.scheduler.Resume(ctx, id, c.owner()); return err }
	case "run", "trial":
		change = func(ctx context.Context) error {
			_, err := c.scheduler.RunNow(ctx, id, c.Action == "trial", time.Time{})
			return err
		}
	case "remove":
		change = func(ctx context.Context) error { return c.scheduler.Remove(ctx, id) }
	default:
		return "", fmt.Errorf("unknown action %q", c.Action)
	}
	if err := c.commit(ctx, j, change); err != nil {
		return "", err
	}
	switch c.Action {
	case "run", "trial":
		return "Started. Its result will reach the job's chat by itself; do not do the task yourself.", nil
	case "remove":
		return "Removed.", nil
	}
	return c.scheduler.Describe(ctx, j).In(c.task.Lang()), nil
}

func (c cronCall) owner() store.JobOwner {
	turn := c.task.Turn
	return store.JobOwner{Platform: turn.Chat.Platform, Account: turn.Chat.Account, UserID: turn.UserID}
}

// fill lays the arguments that were given over spec.
func (c cronCall) fill(spec *cron.Spec) {
	spec.Schedule, spec.Prompt = cmp.Or(c.Schedule, spec.Schedule), cmp.Or(c.Prompt, spec.Prompt)
	spec.Name, spec.Zone, spec.Proof = cmp.Or(c.Name, spec.Name), cmp.Or(c.Zone, spec.Zone), cmp.Or(c.Proof, spec.Proof)
	if c.Apps != "" {
		spec.Apps = strings.Split(string(c.Apps), ",")
	}
	if c.Toolsets != "" {
		spec.Toolsets = strings.Split(string(c.Toolsets), ",")
	}
	if c.OnlyChanges != nil {
		spec.OnlyChanges = *c.OnlyChanges
	}
}

// commit asks the owner about the job as shown, unless the change only holds it back, and journals the change.
func (c cronCall) commit(ctx context.Context, shown store.Job, change func(context.Context) error) error {
	if c.Action != "pause" && c.Action != "skip" {
		if shown.State == store.JobVoid && (c.Action == "edit" || c.Action == "resume") { // this is its approval
			shown.State = store.JobActive
		}
		if err := c.task.Ask(ctx, access.Question{Text: notice.AskJobChange(c.Action, c.scheduler.Describe(ctx, shown))}); err != nil {
			return err
		}
	}
	return c.task.Do(ctx, access.Op{Tool: "cron", Summary: c.Action + " job " + shown.Name}, func(ctx context.Context) error {
		return access.NotDone(change(ctx)) // the store's errors mean that nothing changed
	})
}

func (c cronCall) add(ctx context.Context) (string, error) {
	turn := c.task.Turn
	spec := cron.Spec{Deliver: platforms.Chat(turn.Chat), Direct: !turn.Details.InGroup, Owner: c.owner(), Lang: c.task.Lang()}
	c.fill(&spec)
	j, err := c.scheduler.Plan(spec)
	if err != nil {
		return "", err
	}
	if err := c.commit(ctx, j, func(ctx context.Context) (err error) { j, err = c.scheduler.Add(ctx, j); return err }); err != nil {
		return "", err
	}
	return "Scheduled. Do not do the task now.\n" + c.scheduler.Describe(ctx, j).In(c.task.Lang()), nil
}

func (c cronCall) edit(ctx context.Context, old store.Job) (string, error) {
	j, err := c.scheduler.PlanEdit(old, c.fill)
	if err != nil {
		return "", err
	}
	err = c.commit(ctx, j, func(ctx context.Context) (err error) {
		if j, err = c.scheduler.Edit(ctx, old.ID, c.fill); err != nil || j.State != store.JobVoid {
			return err
		}
		if j, err = c.scheduler.Resume(ctx, old.ID, c.owner()); err == nil && old.State == store.JobPaused {
			j, err = c.scheduler.Pause(ctx, old.ID)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return c.scheduler.Describe(ctx, j).In(c.task.Lang()), nil
}

func (c cronCall) list(ctx context.Context) (string, error) {
	jobs, err := c.scheduler.List(ctx)
	var b strings.Builder
	for _, j := range jobs {
		if !j.VisibleTo(c.task.Turn) {
			continue
		}
		fmt.Fprintf(&b, "%d %q: %s, %s (%s), to %s", j.ID, j.Name, j.State, j.Schedule, j.Zone, platforms.Chat(j.Chat))
		if next := c.scheduler.Upcoming(j, 1); len(next) > 0 && j.State == store.JobActive {
			b.WriteString(", next " + next[0].Format(time.DateTime))
		}
		b.WriteString("\n")
	}
	return cmp.Or(b.String(), "No jobs."), err
}

func (c cronCall) runs(ctx context.Context, j store.Job) (string, error) {
	runs, err := c.scheduler.Runs(ctx, j.ID, 10)
	var b strings.Builder
	for _, r := range runs {
		fmt.Fprintf(&b, "%s: %s; delivery: %s %s; %q\n", r.DueAt.Time().Format(time.RFC3339), r.Result, r.Delivery, r.DeliveryError, r.Detail)
	}
	return cmp.Or(b.String(), "No runs yet."), err
}
