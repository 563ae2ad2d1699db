package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hermesgateway/hermes-gateway/delivery"
	"github.com/hermesgateway/hermes-gateway/internal/audience"
	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// tellOwner says something in an owner's direct chat, once for each key. With no such chat, the log has it.
func (r *Runner) tellOwner(ctx context.Context, key string, text notice.Text) error {
	to, found := r.service.Audience.OwnerChat(ctx)
	if !found {
		r.opts.Log.Warn("no owner's chat is known, so this goes to the terminal", "text", text.EN)
		to = audience.Terminal
	}
	lang := notice.Lang(to.Lang)
	return r.service.Router.Post(ctx, delivery.Post{Chat: platforms.Chat(to.Chat), Key: key, Text: text.In(lang), Lang: lang})
}

// postJobAlarm says in a job's chat what has gone wrong with it, and to an owner too if that chat is not theirs.
func (r *Runner) postJobAlarm(ctx context.Context, chat platforms.Chat, key, text string, lang notice.Lang) error {
	post := delivery.Post{Chat: chat, Key: key, Text: text, Lang: lang}
	err := r.service.Router.Post(ctx, post)
	if to, needed := r.service.Audience.OwnerBesides(ctx, store.Chat(chat)); needed {
		post.Chat = platforms.Chat(to.Chat)
		err = errors.Join(err, r.service.Router.Post(ctx, post))
	}
	return err
}

// tellOfUndelivered tells an owner, once a day, that a job's chat refuses its messages. Nobody waits for those.
func (r *Runner) tellOfUndelivered(ctx context.Context, part store.Part) {
	s := r.service
	job, err := s.Store.JobOfTurn(ctx, part.TurnID)
	if err != nil {
		return
	}
	if _, needed := s.Audience.OwnerBesides(ctx, part.Chat); !needed {
		return
	}
	key := fmt.Sprint(job.Session(), " undelivered ", time.Now().In(s.Config.Zone).Format(time.DateOnly))
	text := notice.JobUndelivered(notice.Job{ID: job.ID, Name: job.Name}, platforms.Chat(part.Chat).String())
	if err := r.tellOwner(ctx, key, text); err != nil {
		r.opts.Log.Error("tell an owner of a job's undelivered message", "job", job.ID, "err", err)
	}
}

// noteSecondGateway tells an owner the first time that this process gives way to another.
func (r *Runner) noteSecondGateway(ctx context.Context) {
	machine, _ := os.Hostname()
	text, fix := notice.SecondGatewayFault(machine + ":" + string(r.service.Config.Home))
	fault := health.Fault{Code: health.SecondGateway, Severity: health.Warning, Subject: "gateway", Text: text, Fix: fix}
	if !r.service.Health.Report(fault) {
		return
	}
	if err := r.tellOwner(context.WithoutCancel(ctx), rand.Text(), fault.Describe()); err != nil {
		r.opts.Log.Error("tell an owner of the second gateway", "err", err)
	}
}
