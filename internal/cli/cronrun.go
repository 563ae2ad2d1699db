package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms/local/feed"
)

// questionCheck is how often an attended run looks for questions. Those put to a platform's chat are not in the feed.
const questionCheck = 100 * time.Millisecond

func (a *app) cronRun() *cobra.Command {
	var attended bool
	var cmd *cobra.Command
	cmd = a.command("run JOB", "Run a job now, and wait for its result", needAgent,
		func(ctx context.Context, c conn, out io.Writer, args []string) error {
			run := jobRun{conn: c, in: cmd.InOrStdin(), out: out, job: args[0]}
			return run.follow(ctx, attended)
		})
	cmd.Flags().BoolVar(&attended, "attended", false, "ask for what the grant lacks, and add to it what is approved")
	return cmd
}

// A jobRun is one run that somebody watches.
type jobRun struct {
	conn
	in   io.Reader
	out  io.Writer
	job  string
	task string
	// asked is the question last shown. Until it is answered, answer gives the next line typed.
	asked  int64
	answer <-chan string
}

func (r *jobRun) follow(ctx context.Context, attended bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := r.Events(ctx, "")
	if err != nil {
		return err
	}
	turn, err := control.RunJob.Call(ctx, r.Client, control.RunRequest{Job: r.job, Attended: attended})
	if err != nil {
		return err
	}
	r.task = turn.Task
	var check <-chan time.Time
	var lines <-chan string
	if attended {
		check, lines = time.Tick(questionCheck), typedLines(ctx, r.in)
	}
	for err == nil {
		select {
		case <-check:
			err = r.showQuestion(ctx, lines)
		case line := <-r.answer:
			r.reply(ctx, line)
		case e, ok := <-events:
			switch {
			case !ok:
				return fmt.Errorf("stopped waiting before the run ended: see `hermesd cron runs %s`", r.job)
			case e.Task == r.task && e.Kind == feed.Calling:
				say(r.out, "· %s", oneLine(e.Text))
			case e.Task == r.task && e.Kind == feed.Ended:
				return r.report(ctx, e.Text)
			}
		}
	}
	return err
}

func typedLines(ctx context.Context, in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		for typed := bufio.NewScanner(in); typed.Scan(); {
			select {
			case lines <- typed.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

func (r *jobRun) showQuestion(ctx context.Context, lines <-chan string) error {
	approvals, err := control.ListApprovals.Call(ctx, r.Client, control.None{})
	for _, q := range approvals.Open {
		if q.Task == r.task && q.ID > r.asked {
			r.asked, r.answer = q.ID, lines
			say(r.out, "%s\nType y or n, or elsewhere run `hermesd approvals approve %d`.", q.Text, q.ID)
		}
	}
	return err
}

func (r *jobRun) reply(ctx context.Context, line string) {
	yes, understood := yesOrNo(line)
	if !understood {
		say(r.out, "Type y or n.")
		return
	}
	r.answer = nil
	if _, err := control.Answer.Call(ctx, r.Client, control.Reply{ID: r.asked, Approve: yes}); err != nil {
		say(r.out, "%v", err) // it was answered elsewhere, and the run goes on
	}
}

func (r *jobRun) report(ctx context.Context, reply string) error {
	reply = strings.TrimSpace(reply)
	if reply != "" {
		say(r.out, "%s", reply)
	}
	if _, err := r.flush(ctx); err != nil {
		return err
	}
	runs, err := control.ListJobRuns.Call(ctx, r.Client, control.Query{Name: r.job})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(runs, func(run control.JobRun) bool { return run.Task == r.task })
	if i < 0 {
		return fmt.Errorf("job %s has no record of run %s", r.job, r.task)
	}
	switch run := runs[i]; {
	case !slices.Contains([]store.RunResult{store.RunOK, store.RunSilent, store.RunUnchanged}, store.RunResult(run.Result)):
		return fmt.Errorf("the run's result is %q", run.Result)
	case run.DeliveryError != "":
		return fmt.Errorf("the run is done, but its result is not delivered (%s): see `hermesd outbox list`", run.DeliveryError)
	default:
		say(r.out, "Result: %s", run.Result)
		return nil
	}
}
