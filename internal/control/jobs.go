package control

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hermesgateway/hermes-gateway/cron"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// A Job is a scheduled prompt.
type Job struct {
	ID          int64       `json:"id"`
	Name        string      `json:"name"`
	Schedule    string      `json:"schedule"`
	Zone        string      `json:"tz"`
	Prompt      string      `json:"prompt"`
	Deliver     string      `json:"deliver"`
	State       string      `json:"state"`
	Next        time.Time   `json:"next,omitzero"`
	Grant       store.Grant `json:"grant"`
	Proof       string      `json:"proof,omitempty"`
	OnlyChanges bool        `json:"onlyChanges,omitempty"`
	Failures    int         `json:"failuresInARow"`
	// Card is for a person: the next three runs and the grant. Only a change returns it.
	Card string `json:"card,omitempty"`
}

func job(j store.Job) Job {
	view := Job{
		ID: j.ID, Name: j.Name, Schedule: j.Schedule, Zone: j.Zone, Prompt: j.Prompt, Deliver: platforms.Chat(j.Chat).String(),
		State: string(j.State), Next: j.WakeAt.Time(), Grant: j.Grant, Proof: j.Proof, OnlyChanges: j.OnlyChanges, Failures: j.Failures,
	}
	if zone, err := time.LoadLocation(j.Zone); err == nil {
		view.Next = view.Next.In(zone)
	}
	return view
}

// A JobRequest names a job, and what to make of it. A field left out stays as it is.
type JobRequest struct {
	// Job is a number or a name.
	Job string `json:"job,omitempty"`

	Schedule    *string  `json:"schedule,omitempty"`
	Prompt      *string  `json:"prompt,omitempty"`
	Name        *string  `json:"name,omitempty"`
	Zone        *string  `json:"tz,omitempty"`
	Deliver     *string  `json:"deliver,omitempty"`
	Apps        []string `json:"apps,omitzero"`
	Toolsets    []string `json:"toolsets,omitzero"`
	Proof       *string  `json:"proof,omitempty"`
	OnlyChanges *bool    `json:"onlyChanges,omitempty"`
	// Grace is a Go duration.
	Grace *string `json:"grace,omitempty"`

	// Date is for skipping, and Attended for running now.
	Date     string `json:"date,omitempty"`
	Attended bool   `json:"attended,omitempty"`

	// From is the command in a chat that asks, if one does.
	From store.Turn `json:"-"`
}

func (r JobRequest) owner() store.JobOwner {
	return store.JobOwner{Platform: r.From.Chat.Platform, Account: r.From.Chat.Account, UserID: r.From.UserID}
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// change checks what cron.Spec holds in another form, and returns the edit that r asks for.
func (s *Service) change(r JobRequest) (func(*cron.Spec), error) {
	var deliver *platforms.Chat
	if r.Deliver != nil {
		chat, err := s.Destination(*r.Deliver)
		if err != nil {
			return nil, err
		}
		deliver = &chat
	}
	var grace *time.Duration
	if r.Grace != nil {
		d, err := time.ParseDuration(*r.Grace)
		if err != nil {
			return nil, fmt.Errorf("grace %q: write a duration such as 30m or 2h", *r.Grace)
		}
		grace = &d
	}
	return func(spec *cron.Spec) {
		set(&spec.Schedule, r.Schedule)
		set(&spec.Prompt, r.Prompt)
		set(&spec.Name, r.Name)
		set(&spec.Zone, r.Zone)
		set(&spec.Proof, r.Proof)
		set(&spec.OnlyChanges, r.OnlyChanges)
		set(&spec.Grace, grace)
		if deliver != nil && *deliver != spec.Deliver {
			spec.Deliver, spec.Direct = *deliver, false
		}
		if r.Apps != nil {
			spec.Apps = r.Apps
		}
		if r.Toolsets != nil {
			spec.Toolsets = r.Toolsets
		}
	}, nil
}

func (s *Service) described(ctx context.Context, r JobRequest, j store.Job, err error) (Job, error) {
	if err != nil {
		return Job{}, err
	}
	view := job(j)
	view.Card = s.Cron.Describe(ctx, j).In(notice.Lang(r.From.Lang))
	return view, nil
}

// AddJob makes a job. That an owner asks is the approval of its grant.
func (s *Service) AddJob(ctx context.Context, r JobRequest) (Job, error) {
	change, err := s.change(r)
	if err != nil {
		return Job{}, err
	}
	spec := cron.Spec{Owner: r.owner(), Deliver: platforms.Chat(r.From.Chat), Direct: r.From.ID != 0 && !r.From.Details.InGroup}
	change(&spec)
	j, err := s.Cron.Plan(spec)
	if err == nil {
		j, err = s.Cron.Add(ctx, j)
	}
	return s.described(ctx, r, j, err)
}

// findJob returns the job that ref names, if the chat that asks may know of it.
func (s *Service) findJob(ctx context.Context, ref string, from store.Turn) (store.Job, error) {
	j, err := s.Cron.Find(ctx, ref)
	if err == nil && !j.VisibleTo(from) {
		return store.Job{}, notice.Fail(notice.JobOfAnotherChat())
	}
	return j, err
}

func (s *Service) alter(ctx context.Context, r JobRequest, fn func(id int64) (store.Job, error)) (Job, error) {
	j, err := s.findJob(ctx, r.Job, r.From)
	if err == nil {
		j, err = fn(j.ID)
	}
	return s.described(ctx, r, j, err)
}

// EditJob changes a job. Where that voids its grant, ResumeJob approves the new one.
func (s *Service) EditJob(ctx context.Context, r JobRequest) (Job, error) {
	change, err := s.change(r)
	if err != nil {
		return Job{}, err
	}
	return s.alter(ctx, r, func(id int64) (store.Job, error) { return s.Cron.Edit(ctx, id, change) })
}

// PauseJob keeps a job from firing.
func (s *Service) PauseJob(ctx context.Context, r JobRequest) (Job, error) {
	return s.alter(ctx, r, func(id int64) (store.Job, error) { return s.Cron.Pause(ctx, id) })
}

// ResumeJob lets a job fire again.
func (s *Service) ResumeJob(ctx context.Context, r JobRequest) (Job, error) {
	return s.alter(ctx, r, func(id int64) (store.Job, error) { return s.Cron.Resume(ctx, id, r.owner()) })
}

// SkipJob leaves out a date.
func (s *Service) SkipJob(ctx context.Context, r JobRequest) (Job, error) {
	return s.alter(ctx, r, func(id int64) (store.Job, error) { return s.Cron.Skip(ctx, id, r.Date) })
}

// RemoveJob deletes a job, and returns what it was.
func (s *Service) RemoveJob(ctx context.Context, r JobRequest) (Job, error) {
	j, err := s.findJob(ctx, r.Job, r.From)
	if err != nil {
		return Job{}, err
	}
	return job(j), s.Cron.Remove(ctx, j.ID)
}

// RunJob starts a run now, and returns its turn.
func (s *Service) RunJob(ctx context.Context, r JobRequest) (Turn, error) {
	j, err := s.findJob(ctx, r.Job, r.From)
	if err != nil {
		return Turn{}, err
	}
	t, err := s.Cron.RunNow(ctx, j.ID, r.Attended, r.From.SentAt.Time())
	return turn(t), err
}

// Jobs lists every job.
func (s *Service) Jobs(ctx context.Context, _ None) ([]Job, error) {
	return s.JobsVisibleTo(ctx, store.Turn{})
}

// JobsVisibleTo lists the jobs that a command's chat may know of.
func (s *Service) JobsVisibleTo(ctx context.Context, from store.Turn) ([]Job, error) {
	jobs, err := s.Cron.List(ctx)
	return each(slices.DeleteFunc(jobs, func(j store.Job) bool { return !j.VisibleTo(from) }), job), err
}

// A JobRun keeps how a run went apart from what became of its message.
type JobRun struct {
	Task          string    `json:"task,omitempty"`
	Due           time.Time `json:"due"`
	Ended         time.Time `json:"ended,omitzero"`
	Result        string    `json:"result"`
	Detail        string    `json:"detail,omitempty"`
	Delivery      string    `json:"delivery"`
	DeliveryError string    `json:"deliveryError,omitempty"`
}

// JobRuns lists the named job's latest runs, newest first.
func (s *Service) JobRuns(ctx context.Context, q Query) ([]JobRun, error) {
	j, err := s.findJob(ctx, q.Name, q.From)
	if err != nil {
		return nil, err
	}
	runs, err := s.Cron.Runs(ctx, j.ID, q.limit())
	return each(runs, func(r store.JobRun) JobRun {
		run := JobRun{"", r.DueAt.Time().In(s.Config.Zone), r.EndedAt.Time(), string(r.Result), r.Detail, r.Delivery, r.DeliveryError}
		if r.TurnID != 0 {
			run.Task = store.Turn{ID: r.TurnID}.Task()
		}
		return run
	}), err
}
